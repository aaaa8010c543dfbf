#pragma once

#include <selvage/comm/detail/engine/block_tables.hpp>
#include <selvage/comm/detail/engine/shear_kernel.hpp>
#include <selvage/comm/detail/engine/slide_kernel.hpp>
#include <selvage/comm/detail/engine/upload_lists.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/core/detail/upload.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace selvage::detail {

/// The EdgeTables of a program, uploaded. Copies share the tables.
template <class Exec>
class EdgeLaunches {
 public:
  EdgeLaunches(Exec const& exec, EdgeTables&& tables)
      : bytes_(tables.segments.size() * sizeof(RingSegment)),
        segments_(
            upload<MemorySpace>(exec, "selvage::Exchange::rings", std::move(tables.segments))),
        patches_(upload_lists(exec, tables.patches, bytes_)),
        shears_(upload_lists(exec, tables.shears, bytes_)),
        slides_(upload_lists(exec, tables.slides, bytes_)) {}

  void tabulate(Exec const& exec, std::span<Role const> roles, std::byte* scratch) const {
    for (std::size_t f = 0; f < patches_.size(); ++f)
      if (WallFunction const& values = roles[f].values; !patches_[f].empty())
        values.tabulate(values.function, &exec, &patches_[f], scratch);
  }

  void shear(Exec const& exec, Operands const& all, Constants const& constants,
             Remapper const& remapper) const {
    for (std::size_t launch = 0; launch < shears_.size(); ++launch)
      remapper.run(remapper.remap.data(), &exec,
                   {&shears_[launch], segments_.get(), all.for_launch(launch), constants});
  }

  void slide(Exec const& exec, Operands const& all, int cells) const {
    for (std::size_t launch = 0; launch < slides_.size(); ++launch) {
      SlideKernel kernel{{}, cells};
      all.for_launch(launch).enter_in(kernel.addresses);
      launch_chunks("selvage::Exchange::slide", exec, slides_[launch], 0.25, kernel);
    }
  }

  std::size_t bytes() const { return bytes_; }

 private:
  using MemorySpace = typename Exec::memory_space;

  template <class Tag>
  using Lists = std::vector<TagList<Tag, MemorySpace>>;

  std::size_t bytes_;
  std::shared_ptr<RingSegment const> segments_;
  Lists<WallPatch> patches_;
  Lists<ShearBlock> shears_;
  Lists<SlideBlock> slides_;
};

}  // namespace selvage::detail
