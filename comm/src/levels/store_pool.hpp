#pragma once

#include <selvage/comm/detail/engine/pack_engine.hpp>
#include <selvage/containers/field_ref.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace selvage::detail {

/// What a CoarseStore holds.
struct GatheredCells {
  EngineFactory const* factory;
  std::uint64_t arrangement;
  int reach;
  std::size_t bytes;
  Allocation memory;
};

/// Lends out memory for gathered cells, and lends it again once no CoarseStore has it.
class StorePool {
 public:
  std::shared_ptr<GatheredCells> lend(ExecRef exec, std::uint64_t arrangement, int reach,
                                      std::size_t bytes) {
    for (auto const& cells : all_)
      if (cells.use_count() == 1 && cells->factory == exec.factory &&
          cells->arrangement == arrangement && cells->bytes == bytes)
        return cells;
    return all_.emplace_back(std::make_shared<GatheredCells>(
        GatheredCells{exec.factory, arrangement, reach, bytes,
                      exec.factory->allocate(exec.instance, "selvage::CoarseStore", bytes)}));
  }

  /// As one of the fields of an exchange on `exec`, which reads it.
  FieldRef as_field(ExecRef exec, GatheredCells const& cells) const {
    return FieldAccess::make(exec.factory->use(exec.instance, cells.memory, false), info_);
  }

 private:
  std::vector<std::shared_ptr<GatheredCells>> all_;
  std::shared_ptr<FieldInfo const> info_ =
      std::make_shared<FieldInfo>("a coarse store", SpaceInfo{}, FieldShape{{}, ViewInfo{}}, 0);
};

}  // namespace selvage::detail
