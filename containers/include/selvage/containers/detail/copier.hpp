#pragma once

#include <selvage/containers/copy_part.hpp>
#include <selvage/containers/detail/owner.hpp>
#include <selvage/core/copy.hpp>

#include <cstddef>
#include <cstring>
#include <ranges>

namespace selvage::detail {

/// One of Selvage's owners, or a contiguous range in host memory.
template <class Values>
concept Copyable = IsOwner<Values> || Contiguous<Values>;

template <class Values>
struct ValueOf {
  using type = std::ranges::range_value_t<Values>;
};

template <IsOwner Values>
struct ValueOf<Values> {
  using type = typename std::remove_cvref_t<Values>::value_type;
};

struct Copier {
  template <class Exec, class To, class From>
  static void copy(Exec const& exec, To& to, From const& from, CopyPart const& part) {
    using T = typename ValueOf<To>::type;
    static_assert(std::is_same_v<T, typename ValueOf<From>::type>, "a copy does not convert");
    std::size_t const count =
        part.count.value_or(std::size(from) - std::min(part.from, std::size(from)));
    check_fit(from, part.from, count);
    check_fit(to, part.to, count);
    if (static_cast<void const*>(&to) == &from && part.to < part.from + count &&
        part.from < part.to + count) {
      if (part.to == part.from) return;
      fail("selvage: a copy of ", count, " elements within ", label_of(to), " overlaps itself");
    }
    if (count == 0) return;

    auto const [source, from_device] =
        end_in<T const>(exec, from, part.from, count, Access::read_only);
    auto const [target, to_device] = end_in<T>(exec, to, part.to, count, Access::overwrite);
    std::size_t const bytes = count * sizeof(T);
    if (to_device && from_device) return copy_on_device_async(exec, target, source, bytes);
    if (to_device) return copy_to_device_async(exec, target, source, bytes);
    if (from_device) return copy_to_host_async(exec, target, source, bytes);
    Copy<false, false, false>{}(exec, target, source, bytes);
  }

  /// The target is a vector that takes the source's size, or anything else of that size.
  template <class Exec, class To, class From>
  static void assign(Exec const& exec, To& to, From const& from) {
    if (static_cast<void const*>(&to) == &from) return;
    std::size_t const count = std::size(from);
    if constexpr (requires {
                    to.resize(exec, count, discard);
                    to.capacity();
                  }) {
      to.resize(exec, count, discard);
    } else if constexpr (requires { to.resize(count); }) {
      to.resize(count);
    }
    if (std::size(to) != count)
      fail("selvage: ", label_of(to), " has ", std::size(to), " elements, but ", label_of(from),
           " has ", count);

    if constexpr (IsOwner<To> && !IsOwner<From>) {
      // The host's side takes it with no wait for a transfer.
      if (to.storage_.host_can_reach()) {
        auto* const target = to.on_host(exec, to.all(), Access::overwrite);
        if (count > 0) std::memmove(target, std::ranges::data(from), count * sizeof *target);
        return;
      }
    }
    copy(exec, to, from, {});
    if (!(IsOwner<To> && IsOwner<From>) && !is_blocking<Exec> && count > 0)
      exec.fence("selvage::copy");
  }

 private:
  template <class Values>
  static std::string label_of(Values const& values) {
    if constexpr (IsOwner<Values>) {
      return '"' + values.label() + '"';
    } else {
      return "a host range";
    }
  }

  template <class Values>
  static void check_fit(Values const& values, std::size_t offset, std::size_t count) {
    if (offset > std::size(values) || count > std::size(values) - offset)
      fail("selvage: ", count, " elements at offset ", offset, " do not fit ", label_of(values),
           " of ", std::size(values));
  }

  /// An address, and whether `exec` is to treat it as device memory.
  template <class T, class Exec, class Values>
  static std::pair<T*, bool> end_in(Exec const& exec, Values& values, std::size_t offset,
                                    std::size_t count, Access access) {
    if constexpr (IsOwner<Values>) {
      Range const bytes{values.bytes_of(offset), values.bytes_of(offset + count)};
      auto const end = values.storage_.for_copy(exec, bytes, access);
      return {reinterpret_cast<T*>(end.data), end.on_device};
    } else {
      return {std::ranges::data(values) + offset, false};
    }
  }
};

}  // namespace selvage::detail
