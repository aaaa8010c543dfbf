// The kernels of an exact sum. Both kinds add whole numbers, so their order does not matter.
#pragma once

#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/fill.hpp>
#include <selvage/core/exact_sum.hpp>
#include <selvage/core/parallel_reduce.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace selvage::detail {

template <class Function, int Dim, class Tag, int... Axes>
KOKKOS_FORCEINLINE_FUNCTION double term_with(Function const& function, Point<Dim> const& cell,
                                             Tag const& tag,
                                             std::integer_sequence<int, Axes...> /*axes*/) {
  return function(cell[Axes]..., tag);
}

template <class Function, int Dim, class Tag>
KOKKOS_FORCEINLINE_FUNCTION double term_at(Function const& function, Point<Dim> const& cell,
                                           Tag const& tag) {
  return term_with(function, cell, tag, std::make_integer_sequence<int, Dim>{});
}

template <class Function, class Tag>
KOKKOS_FORCEINLINE_FUNCTION double term_at(Function const& function, std::int64_t index,
                                           Tag const& tag) {
  return function(index, tag);
}

/// A Kokkos reducer for a type with `+=`, whose result is on the host.
template <class Value>
struct AddedUp {
  using reducer = AddedUp;
  using value_type = Value;
  using result_view_type = Kokkos::View<Value, Kokkos::HostSpace>;

  Value* result;

  KOKKOS_FUNCTION void init(Value& value) const { value = Value(); }
  KOKKOS_FUNCTION void join(Value& to, Value const& from) const { to += from; }
  KOKKOS_FUNCTION Value& reference() const { return *result; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result); }
  KOKKOS_FUNCTION bool references_scalar() const { return true; }
};

/// A host thread's sum, as a device's compiler may see it.
struct HostSum {
  ExactSum::Words words{};

  KOKKOS_FUNCTION void operator+=([[maybe_unused]] HostSum const& other) {
    KOKKOS_IF_ON_HOST((for (std::size_t w = 0; w < words.size(); ++w) words[w] += other.words[w];))
  }
};

/// A host thread collects terms in runs, which ExactSum then takes at once.
template <class List, class Function>
struct SumRuns {
  using Tag = typename List::value_type;
  using Value = HostSum;

  struct Run {
    static constexpr int room = 1024;

    ExactSum sum{};
    int count = 0;
    alignas(64) double terms[room];

    void flush(int ready) { sum += std::span<double const>(terms, ready); }
  };

  Function function;

  template <class Walk>
  KOKKOS_FUNCTION void reduce([[maybe_unused]] HostSum& result,
                              [[maybe_unused]] Walk const& walk) const {
    KOKKOS_IF_ON_HOST(
        (Run run; walk(run); run.flush(run.count); result += HostSum{run.sum.words()};))
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] RegionOf<Tag> const& region,
                                              [[maybe_unused]] Tag const& tag, Lane /*alone*/,
                                              [[maybe_unused]] Run& run) const {
    KOKKOS_IF_ON_HOST((collect(region, tag, run);))
  }

  KOKKOS_FUNCTION void collect_in_eights(RegionOf<Tag> const& region, Tag const& __restrict__ tag,
                                         Run& run) const {
    int count = run.count;
    walk_rows<typename List::array_layout>(region, [&](int first, int end, auto const& cell_at) {
      for (; first < end; first += 8, count += 8) {
        KOKKOS_IF_ON_HOST((if (count + 8 > Run::room) run.flush(std::exchange(count, 0));))
        double* const terms = run.terms + count;
        SELVAGE_DETAIL_INDEPENDENT
        for (int i = 0; i < 8; ++i) terms[i] = term_at(function, cell_at(first + i), tag);
      }
    });
    run.count = count;
  }

  SELVAGE_DETAIL_INLINE_CALLS KOKKOS_FUNCTION void collect(RegionOf<Tag> const& region,
                                                           Tag const& __restrict__ tag,
                                                           Run& run) const {
    using Order = typename List::array_layout;
    // As in any launch, short rows are too short to set up a SIMD loop for.
    if constexpr (HasBox<Tag>) {
      int const length = region.extent(axis_at<Order, RegionOf<Tag>::dimension>(0));
      if (length % 8 == 0) return collect_in_eights(region, tag, run);
    }
    walk_rows<Order>(region, [&](auto first, auto end, auto const& cell_at) {
      while (first < end) {
        auto const count = static_cast<int>(Kokkos::min<std::int64_t>(end - first, Run::room));
        KOKKOS_IF_ON_HOST(
            (if (run.count + count > Run::room) run.flush(std::exchange(run.count, 0));))
        double* const terms = run.terms + run.count;
        SELVAGE_DETAIL_INDEPENDENT
        for (int i = 0; i < count; ++i) terms[i] = term_at(function, cell_at(first + i), tag);
        run.count += count;
        first += count;
      }
    });
  }
};

/// The digits that a device's lanes keep in registers: those just below the largest term's top.
struct DigitWindow {
  static constexpr int width = 5;

  std::int64_t digits[width]{};
  std::int64_t terms = 0;

  KOKKOS_FUNCTION void operator+=(DigitWindow const& other) {
    for (int k = 0; k < width; ++k) digits[k] += other.digits[k];
    terms += other.terms;
  }
};

/// The exponent field of a double, as 1 for a subnormal one.
KOKKOS_FORCEINLINE_FUNCTION int biased_exponent(double term) {
  return Kokkos::max(1, static_cast<int>(Kokkos::bit_cast<std::uint64_t>(term) >> 52U & 0x7ffU));
}

template <class List, class Function, class Take>
struct ReduceTerms {
  using Tag = typename List::value_type;
  using Value = typename Take::Value;

  Function function;
  Take take;

  template <class Walk>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(Value& result, Walk const& walk) const {
    walk(result);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(RegionOf<Tag> const& region, Tag const& tag,
                                              Lane lane, Value& result) const {
    walk_in_lanes<typename List::array_layout>(
        region, lane, [&](auto const& cell) { take(term_at(function, cell, tag), lane, result); });
  }
};

struct TakeExponent {
  using Value = int;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(double term, Lane /*lane*/, int& most) const {
    if (Kokkos::isfinite(term)) most = Kokkos::max(most, biased_exponent(term));
  }
};

/// Digits below the window are rare, and go to copies of ExactSum's words in memory.
struct TakeDigits {
  using Value = DigitWindow;
  static constexpr int copies = 16;
  static constexpr int words = ExactSum::digits + 2;

  std::int64_t* outside;
  int lowest;  ///< the window's first digit

  KOKKOS_FORCEINLINE_FUNCTION void operator()(double term, Lane lane, DigitWindow& window) const {
    constexpr unsigned bits = ExactSum::digit_bits;
    constexpr std::uint64_t mask = (1U << bits) - 1;
    constexpr std::uint64_t leading_one = std::uint64_t{1} << 52U;
    std::int64_t* const own = outside + std::int64_t{lane.index % copies} * words;
    ++window.terms;
    if (!Kokkos::isfinite(term)) {
      if (term > 0 || Kokkos::isnan(term)) Kokkos::atomic_add(own + ExactSum::digits, 1);
      if (term < 0 || Kokkos::isnan(term)) Kokkos::atomic_add(own + ExactSum::digits + 1, 1);
      return;
    }

    auto const all = Kokkos::bit_cast<std::uint64_t>(Kokkos::abs(term));
    std::uint64_t const size = all % leading_one + (all >= leading_one ? leading_one : 0);
    auto const position = static_cast<unsigned>(biased_exponent(term) - 1);
    unsigned const shift = position % bits;
    std::uint64_t const upper = size >> (bits - shift);
    std::uint64_t const parts[] = {size << shift & mask, upper & mask, upper >> bits};
    for (int p = 0; p < 3; ++p) {
      int const digit = static_cast<int>(position / bits) + p;
      int const part = static_cast<int>(parts[p]) * (term < 0 ? -1 : 1);
      // Indexing the window by the digit would take it out of registers.
      for (int k = 0; k < DigitWindow::width; ++k)
        window.digits[k] += digit == lowest + k ? part : 0;
      if (digit < lowest && part != 0) Kokkos::atomic_add(own + digit, part);
    }
  }
};

/// A device takes two passes, of which the first finds where the window lies.
template <class Exec, class List, class Function>
ExactSum sum_in_lanes(std::string_view label, Exec const& exec, List const& tags,
                      Function const& function) {
  int exponent = 0;
  reduce_chunks(label, exec, tags, 1, ReduceTerms<List, Function, TakeExponent>{function, {}},
                Kokkos::Max<int, Kokkos::HostSpace>(exponent));
  int const highest = (Kokkos::max(exponent, 1) - 1) / ExactSum::digit_bits + 2;
  int const lowest = Kokkos::max(0, highest + 1 - DigitWindow::width);

  ExactSum::Words outside[TakeDigits::copies];
  Allocation const memory(exec, device_arena(exec), "selvage::exact_sum::digits", sizeof outside);
  auto* const words = reinterpret_cast<std::int64_t*>(memory.use(exec, true));
  fill_elements("selvage::exact_sum::clear", exec, words, TakeDigits::copies * TakeDigits::words,
                std::int64_t{0});
  DigitWindow window;
  reduce_chunks(label, exec, tags, 1,
                ReduceTerms<List, Function, TakeDigits>{function, {words, lowest}},
                AddedUp<DigitWindow>{&window});
  copy_to_host(exec, outside, words, sizeof outside);
  if (window.terms > std::int64_t{1} << 32)
    fail("selvage::exact_sum \"", label, "\": ", window.terms, " terms; a device's limit is 2^32");

  for (int k = 0; k < DigitWindow::width; ++k) outside[0][lowest + k] = window.digits[k];
  ExactSum sum;
  for (ExactSum::Words const& each : outside) sum += ExactSum(each);
  return sum;
}

template <class Exec, class List, class Function>
ExactSum sum_exactly(std::string_view label, Exec const& exec, List const& tags,
                     Function const& function) {
  if constexpr (List::mapping == Mapping::rows && runs_on_host<Exec>) {
    HostSum sum;
    reduce_chunks(label, exec, tags, 2, SumRuns<List, Function>{function}, AddedUp<HostSum>{&sum});
    return ExactSum(sum.words);
  } else {
    return sum_in_lanes(label, exec, tags, function);
  }
}

}  // namespace selvage::detail
