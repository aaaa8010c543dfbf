#include <selvage/comm/pending_exchange.hpp>

#include <cstdio>
#include <exception>

namespace selvage {

PendingExchange::~PendingExchange() {
  try {
    finish();
  } catch (std::exception const& error) {
    // An exception already on its way says more than this one, which it may have caused.
    if (std::uncaught_exceptions() > 0) return;
    std::fprintf(stderr, "%s\n", error.what());
    std::terminate();
  }
}

bool PendingExchange::test() {
  if (flights_.get() == nullptr) return true;
  auto held = std::exchange(flights_, {});
  bool const done = held.get()->test(number_);
  flights_ = std::move(held);
  return done;
}

void PendingExchange::finish() {
  auto const held = std::exchange(flights_, {});
  if (held.get() != nullptr) held.get()->finish(number_);
}

}  // namespace selvage
