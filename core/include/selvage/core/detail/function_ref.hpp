#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace selvage::detail {

template <class Signature>
class FunctionRef;

/// A borrowed callable, for an argument. Unlike std::function it never allocates.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <std::invocable<Arguments...> Function>
  FunctionRef(Function const& function)
      : function_(&function), call_([](void const* erased, Arguments... arguments) -> Result {
          return (*static_cast<Function const*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  void const* function_;
  Result (*call_)(void const*, Arguments...);
};

}  // namespace selvage::detail
