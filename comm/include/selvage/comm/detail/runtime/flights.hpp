#pragma once

#include <cstdint>

namespace selvage::detail {

/// Whether the user's code may run between an exchange's start and its finish.
enum class Pace : std::uint8_t { overlapped, at_once };

/// Something that has exchanges in flight, and knows them by number. One has ended when `finish`
/// returns, or when either call throws.
class Flights {
 public:
  Flights() = default;
  Flights(Flights const&) = delete;
  Flights& operator=(Flights const&) = delete;
  virtual ~Flights() = default;

  virtual bool test(int number) = 0;
  virtual void finish(int number) = 0;
};

}  // namespace selvage::detail
