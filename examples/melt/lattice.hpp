#pragma once

// The atoms at the start, with the velocities that LAMMPS's `velocity create ... loop geom` gives.

#include <selvage/core.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace melt {

using Triple = std::array<double, 3>;

struct Atom {
  Triple x;
  Triple v;
  std::int64_t id;
};

/// It depends on the atom's place and the seed alone, and so not on the ranks.
inline Triple random_velocity(int seed, Triple const& x) {
  // Jenkins's one-at-a-time hash.
  std::uint32_t hash = 0;
  auto const absorb = [&hash](auto const& value) {
    for (signed char const byte : std::bit_cast<std::array<signed char, sizeof value>>(value)) {
      hash += static_cast<std::uint32_t>(
          byte);  // NOLINT(bugprone-signed-char-misuse): as LAMMPS has it
      hash += hash << 10U;
      hash ^= hash >> 6U;
    }
  };
  absorb(seed);
  absorb(x);
  hash += hash << 3U;
  hash ^= hash >> 11U;
  hash += hash << 15U;

  // Park and Miller's generator, whose first five draws are not used.
  constexpr std::int64_t modulus = 2147483647;
  std::int64_t state = std::max(hash % (1U << 27U), 1U);
  std::array<double, 8> draws{};
  for (double& draw : draws) {
    state = 16807 * state % modulus;
    draw = static_cast<double>(state) / modulus - 0.5;
  }
  return {draws[5], draws[6], draws[7]};
}

/// The atoms in some cells of a face-centred cubic lattice, which has `cells` along each axis.
inline std::vector<Atom> atoms_in(selvage::Box<3> const& box, int cells, double spacing, int seed) {
  constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  std::vector<Atom> atoms;
  for (int k = box.lo[2]; k < box.hi[2]; ++k) {
    for (int j = box.lo[1]; j < box.hi[1]; ++j) {
      for (int i = box.lo[0]; i < box.hi[0]; ++i) {
        std::int64_t id = 4 * (i + cells * (j + std::int64_t{cells} * k));
        for (auto const& at : basis) {
          Triple const x{spacing * (i + at[0]), spacing * (j + at[1]), spacing * (k + at[2])};
          atoms.push_back({x, random_velocity(seed, x), id++});
        }
      }
    }
  }
  return atoms;
}

}  // namespace melt
