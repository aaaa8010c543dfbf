// The values that ranks reduce, as the 64-bit words that MPI combines.
#pragma once

#include <selvage/core/exact_sum.hpp>
#include <selvage/core/point.hpp>

#include <Kokkos_Array.hpp>
#include <Kokkos_Complex.hpp>

#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace selvage::detail {

enum class Reduction : std::uint8_t { sum, min, max };

/// `first_row` takes all of the words of the rank whose words come first in dictionary order.
enum class WordOp : std::uint8_t { add_integers, add_doubles, least, first_row };

/// A whole number in the same order as the double. MPI's own min and max keep or drop a NaN by its
/// position, whereas this one wins either.
std::int64_t ordered_key(double value, Reduction how);
double from_ordered_key(std::int64_t key);

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double);

/// How a type is cut into `count` words, or into as many as it says at run time if that is 0.
template <class T>
struct Wire;

/// A minimum and a maximum are both the least of some keys.
template <Number T>
struct Wire<T> {
  static constexpr std::size_t count = 1;
  static constexpr bool is_real = std::is_floating_point_v<T>;
  static constexpr bool is_ordered = true;

  static void write(T value, Reduction how, std::int64_t* words) {
    if (how == Reduction::sum) {
      *words = is_real ? std::bit_cast<std::int64_t>(static_cast<double>(value)) : whole(value);
    } else {
      std::int64_t const key =
          is_real ? ordered_key(static_cast<double>(value), how) : whole(value) ^ offset;
      *words = how == Reduction::min ? key : ~key;
    }
  }

  static void read(T& value, Reduction how, std::int64_t const* words) {
    std::int64_t const key = how == Reduction::max ? ~*words : *words;
    if constexpr (is_real) {
      value = static_cast<T>(how == Reduction::sum ? std::bit_cast<double>(key)
                                                   : from_ordered_key(key));
    } else {
      value = static_cast<T>(how == Reduction::sum ? key : key ^ offset);
    }
  }

 private:
  static constexpr std::int64_t offset = std::is_signed_v<T> ? 0 : INT64_MIN;

  static std::int64_t whole(T value) { return static_cast<std::int64_t>(value); }
};

template <class Complex, class Real>
struct ComplexWire {
  static constexpr std::size_t count = 2;
  static constexpr bool is_real = true;
  static constexpr bool is_ordered = false;

  static void write(Complex const& value, Reduction how, std::int64_t* words) {
    Wire<Real>::write(value.real(), how, words);
    Wire<Real>::write(value.imag(), how, words + 1);
  }

  static void read(Complex& value, Reduction how, std::int64_t const* words) {
    Real parts[2];
    for (int part = 0; part < 2; ++part) Wire<Real>::read(parts[part], how, words + part);
    value = Complex(parts[0], parts[1]);
  }
};

template <Number Real>
struct Wire<std::complex<Real>> : ComplexWire<std::complex<Real>, Real> {};

template <Number Real>
struct Wire<Kokkos::complex<Real>> : ComplexWire<Kokkos::complex<Real>, Real> {};

template <>
struct Wire<ExactSum> {
  static constexpr std::size_t count = std::tuple_size_v<ExactSum::Words>;
  static constexpr bool is_real = false;
  static constexpr bool is_ordered = false;

  static void write(ExactSum const& sum, Reduction /*how*/, std::int64_t* words) {
    for (std::int64_t const word : sum.words()) *words++ = word;
  }

  static void read(ExactSum& sum, Reduction /*how*/, std::int64_t const* words) {
    ExactSum::Words all{};
    for (std::int64_t& word : all) word = *words++;
    sum = ExactSum(all);
  }
};

template <class T>
concept Reducible = requires { Wire<T>::count; };

template <class T>
concept OfFixedSize = Reducible<T> && (Wire<T>::count > 0);

template <class T>
concept Ordered = Reducible<T> && Wire<T>::is_ordered;

template <class Array, OfFixedSize T, std::size_t Length>
struct ArrayWire {
  static constexpr std::size_t each = Wire<T>::count;
  static constexpr std::size_t count = Length * each;
  static constexpr bool is_real = Wire<T>::is_real;
  static constexpr bool is_ordered = Wire<T>::is_ordered;

  static void write(Array const& values, Reduction how, std::int64_t* words) {
    for (std::size_t i = 0; i < values.size(); ++i)
      Wire<T>::write(values[i], how, words + i * each);
  }

  static void read(Array& values, Reduction how, std::int64_t const* words) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      T value{};
      Wire<T>::read(value, how, words + i * each);
      values[i] = value;
    }
  }
};

template <OfFixedSize T, std::size_t Length>
struct Wire<std::array<T, Length>> : ArrayWire<std::array<T, Length>, T, Length> {};

template <OfFixedSize T, std::size_t Length>
struct Wire<Kokkos::Array<T, Length>> : ArrayWire<Kokkos::Array<T, Length>, T, Length> {};

template <OfFixedSize T>
struct Wire<std::vector<T>> : ArrayWire<std::vector<T>, T, 0> {};

template <int Dim>
struct Wire<Point<Dim>> {
  static constexpr std::size_t count = Dim;
  static constexpr bool is_real = false;
  static constexpr bool is_ordered = true;

  static void write(Point<Dim> const& point, Reduction how, std::int64_t* words) {
    for (int d = 0; d < Dim; ++d) Wire<int>::write(point[d], how, words + d);
  }

  static void read(Point<Dim>& point, Reduction how, std::int64_t const* words) {
    for (int d = 0; d < Dim; ++d) Wire<int>::read(point[d], how, words + d);
  }
};

template <Reducible T>
constexpr WordOp word_op(Reduction how) {
  if (how != Reduction::sum) return WordOp::least;
  return Wire<T>::is_real ? WordOp::add_doubles : WordOp::add_integers;
}

}  // namespace selvage::detail
