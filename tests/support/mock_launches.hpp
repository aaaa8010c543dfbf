#pragma once

// Kokkos's launches on a MockDevice. Threads run last to first, to upset code that needs an order.

#include "mock_spaces.hpp"

#include <type_traits>

namespace selvage::test {

struct MockTeamMember {
  int league;
  int rank;
  int size;

  KOKKOS_FUNCTION int league_rank() const { return league; }
  KOKKOS_FUNCTION int team_rank() const { return rank; }
  KOKKOS_FUNCTION int team_size() const { return size; }

  /// For an algorithm of Kokkos Kernels that is compiled but never chosen.
  template <class Value>
  KOKKOS_FUNCTION void team_broadcast(Value& /*value*/, int /*thread*/) const {
    Kokkos::abort("a MockDevice's threads run one after another, and so cannot broadcast");
  }
};

template <class Policy, class Functor, class... Rest>
void run_teams(Policy const& policy, Functor const& functor, Rest&... rest) {
  for (int league = policy.league_size(); league-- > 0;)
    for (int rank = policy.team_size(); rank-- > 0;)
      functor(MockTeamMember{league, rank, policy.team_size()}, rest...);
}

}  // namespace selvage::test

template <>
struct Kokkos::Tools::Experimental::DeviceTypeTraits<selvage::test::MockDevice> {
  static constexpr DeviceType id = DeviceType::Unknown;
  static int device_id(selvage::test::MockDevice const& /*exec*/) { return 0; }
};

template <class... Properties>
class Kokkos::Impl::TeamPolicyInternal<selvage::test::MockDevice, Properties...>
    : public PolicyTraits<Properties...> {
 public:
  using traits = PolicyTraits<Properties...>;
  using member_type = selvage::test::MockTeamMember;

  TeamPolicyInternal(selvage::test::MockDevice const& exec, int teams, int threads, int /*lanes*/)
      : exec_(exec), league_size_(teams), team_size_(threads) {}

  static int vector_length_max() { return 32; }
  selvage::test::MockDevice const& space() const { return exec_; }
  int league_size() const { return league_size_; }
  int team_size() const { return team_size_; }

 private:
  selvage::test::MockDevice exec_;
  int league_size_;
  int team_size_;
};

template <class Functor, class... Properties>
class Kokkos::Impl::ParallelFor<Functor, Kokkos::TeamPolicy<Properties...>,
                                selvage::test::MockDevice> {
 public:
  using Policy = Kokkos::TeamPolicy<Properties...>;

  ParallelFor(Functor const& functor, Policy const& policy) : functor_(functor), policy_(policy) {}

  void execute() const {
    policy_.space().enqueue([*this] { selvage::test::run_teams(policy_, functor_); });
  }

 private:
  Functor functor_;
  Policy policy_;
};

template <class Functor, class... Properties>
class Kokkos::Impl::ParallelFor<Functor, Kokkos::RangePolicy<Properties...>,
                                selvage::test::MockDevice> {
 public:
  using Policy = Kokkos::RangePolicy<Properties...>;

  ParallelFor(Functor const& functor, Policy const& policy) : functor_(functor), policy_(policy) {}

  void execute() const {
    policy_.space().enqueue([*this] {
      for (auto i = policy_.end(); i-- > policy_.begin();) {
        if constexpr (std::is_void_v<typename Policy::work_tag>) {
          functor_(i);
        } else {
          functor_(typename Policy::work_tag{}, i);
        }
      }
    });
  }

 private:
  Functor functor_;
  Policy policy_;
};

/// As on a GPU, each index is visited once for its term, and later with the sum of those before it.
template <class Functor, class... Properties>
class Kokkos::Impl::ParallelScan<Functor, Kokkos::RangePolicy<Properties...>,
                                 selvage::test::MockDevice> {
 public:
  using Policy = Kokkos::RangePolicy<Properties...>;

  ParallelScan(Functor const& functor, Policy const& policy) : functor_(functor), policy_(policy) {}

  void execute() const {
    policy_.space().enqueue([*this] {
      typename Functor::value_type sum{};
      for (auto i = policy_.begin(); i < policy_.end(); ++i) functor_(i, sum, false);
      for (auto i = policy_.end(); i-- > policy_.begin();) {
        typename Functor::value_type term{};
        functor_(i, term, false);
        auto before = sum -= term;
        functor_(i, before, true);
      }
    });
  }

 private:
  Functor functor_;
  Policy policy_;
};

template <class Combined, class... Properties>
class Kokkos::Impl::ParallelReduce<Combined, Kokkos::RangePolicy<Properties...>,
                                   selvage::test::MockDevice> {
 public:
  using Policy = Kokkos::RangePolicy<Properties...>;

  template <class View>
  ParallelReduce(Combined const& combined, Policy const& policy, View const& result)
      : combined_(combined), policy_(policy), result_(result.data()) {}

  void execute() const {
    policy_.space().enqueue([*this] {
      auto& partial = combined_.get_reducer().init(result_);
      for (auto i = policy_.end(); i-- > policy_.begin();) combined_.get_functor()(i, partial);
      combined_.get_reducer().final(result_);
    });
  }

 private:
  Combined combined_;
  Policy policy_;
  typename Combined::reducer_type::pointer_type result_;
};

template <class Combined, class... Properties>
class Kokkos::Impl::ParallelReduce<Combined, Kokkos::TeamPolicy<Properties...>,
                                   selvage::test::MockDevice> {
 public:
  using Policy = Kokkos::TeamPolicy<Properties...>;

  template <class View>
  ParallelReduce(Combined const& combined, Policy const& policy, View const& result)
      : combined_(combined), policy_(policy), result_(result.data()) {}

  void execute() const {
    policy_.space().enqueue([*this] {
      selvage::test::run_teams(policy_, combined_.get_functor(),
                               combined_.get_reducer().init(result_));
      combined_.get_reducer().final(result_);
    });
  }

 private:
  Combined combined_;
  Policy policy_;
  typename Combined::reducer_type::pointer_type result_;
};
