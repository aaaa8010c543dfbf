#pragma once

// Colour vectors and SU(3) matrices, as plain structs.

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace lattice {

using Complex = Kokkos::complex<double>;

struct Vector {
  Complex c[3];
};

struct Matrix {
  Vector rows[3];
};

/// a x + b y.
KOKKOS_INLINE_FUNCTION Vector mix(Complex a, Vector const& x, Complex b, Vector const& y) {
  Vector sum{};
  for (int i = 0; i < 3; ++i) sum.c[i] = a * x.c[i] + b * y.c[i];
  return sum;
}

KOKKOS_INLINE_FUNCTION Complex inner(Vector const& x, Vector const& y) {
  Complex sum = 0;
  for (int i = 0; i < 3; ++i) sum += Kokkos::conj(x.c[i]) * y.c[i];
  return sum;
}

KOKKOS_INLINE_FUNCTION double length(Vector const& x) { return Kokkos::sqrt(inner(x, x).real()); }

KOKKOS_INLINE_FUNCTION Matrix identity() {
  Matrix one{};
  for (int i = 0; i < 3; ++i) one.rows[i].c[i] = 1;
  return one;
}

KOKKOS_INLINE_FUNCTION Matrix adjoint(Matrix const& m) {
  Matrix turned{};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) turned.rows[i].c[j] = Kokkos::conj(m.rows[j].c[i]);
  return turned;
}

KOKKOS_INLINE_FUNCTION Vector operator*(Matrix const& m, Vector const& x) {
  Vector product{};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) product.c[i] += m.rows[i].c[j] * x.c[j];
  return product;
}

KOKKOS_INLINE_FUNCTION Matrix operator*(Matrix const& a, Matrix const& b) {
  Matrix product{};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      product.rows[i] = mix(1, product.rows[i], a.rows[i].c[j], b.rows[j]);
  return product;
}

/// Values that depend on a seed alone, and so not on the number of ranks.
class Noise {
 public:
  KOKKOS_FUNCTION explicit Noise(std::uint64_t seed) : state_(seed) {}

  KOKKOS_FUNCTION Vector vector() {
    Vector x{};
    for (Complex& c : x.c) c = Complex{next(), next()};
    return x;
  }

  /// Two orthonormal rows, and the conjugate of their cross product.
  KOKKOS_FUNCTION Matrix special_unitary() {
    Vector u = vector();
    u = mix(1 / length(u), u, 0, u);
    Vector v = vector();
    v = mix(1, v, -inner(u, v), u);
    v = mix(1 / length(v), v, 0, v);
    Vector w{};
    for (int i = 0; i < 3; ++i)
      w.c[i] =
          Kokkos::conj(u.c[(i + 1) % 3] * v.c[(i + 2) % 3] - u.c[(i + 2) % 3] * v.c[(i + 1) % 3]);
    return {{u, v, w}};
  }

 private:
  KOKKOS_FUNCTION double next() {
    for (int round = 0; round < 3; ++round)
      state_ = (state_ ^ state_ >> 31U) * 0x9e3779b97f4a7c15U + 1;
    return static_cast<double>(state_ >> 11U) * 0x1p-52 - 1;
  }

  std::uint64_t state_;
};

}  // namespace lattice
