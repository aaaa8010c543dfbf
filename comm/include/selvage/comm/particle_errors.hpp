#pragma once

#include <selvage/core/error.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace selvage {

/// A View is too small for a migration's arrivals. Nothing is lost: enlarge the Views, keeping what
/// they hold, and make the same call again on this rank alone.
class NoRoomError : public Error {
 public:
  NoRoomError(std::string const& message, int entries) : Error(message), needed(entries) {}

  int needed;  ///< the entries that each View must have
};

/// A particle that a migration could not move.
struct Stray {
  enum class Cause : std::uint8_t {
    lost,  ///< it left by an open side or into a hole, and nobody had allowed for that
    not_finite,
    too_far  ///< for the stated reach; or for a Router, its rank is no peer
  };

  Cause cause;
  int index;      ///< when the migration started
  int index_now;  ///< which differs if it has filled a hole
};

/// A migration has ended, but some particles are still on this rank just as they were: the strays,
/// and those for any rank that took no part. All others have moved.
class MigrationError : public Error {
 public:
  MigrationError(std::string const& message, int particles, std::vector<Stray> unmoved)
      : Error(message), count(particles), strays(std::move(unmoved)) {}

  int count;                  ///< this rank's particles now, with those that could not move
  std::vector<Stray> strays;  ///< by rising `index`
};

}  // namespace selvage
