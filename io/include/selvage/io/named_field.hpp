#pragma once

#include <selvage/comm/particle_fields.hpp>
#include <selvage/io/detail/given_field.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace selvage {

/// Of the name of a field, of a set of particles or of an attribute, which may be any other text.
inline constexpr std::size_t max_name_bytes = 1024;

/// Of all the components that a field has at one point, or an array for one particle.
inline constexpr std::size_t max_point_bytes = std::size_t{1} << 20U;

/// A borrowed field, and its name in a file.
///
/// It is a Field, a SiteField or the result of `wrap`, or a list of those with one for each level.
/// A bare View is read as the cells of the rank's one box with no ghosts or, among particles, with
/// its first index counting them.
struct NamedField {
  std::string name;
  detail::GivenField field;
};

/// The first `count` entries of some Views on this rank, which may have 2^31 - 1.
struct NamedParticles {
  std::string name;
  ParticleCount count;
  std::vector<NamedField> arrays;
};

}  // namespace selvage
