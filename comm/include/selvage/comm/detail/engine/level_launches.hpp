#pragma once

#include <selvage/comm/detail/engine/block_tables.hpp>
#include <selvage/comm/detail/engine/inner_face_kernel.hpp>
#include <selvage/comm/detail/engine/operands.hpp>
#include <selvage/comm/detail/engine/upload_lists.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <any>
#include <vector>

namespace selvage::detail {

struct LevelLaunch {
  char const* label;
  void const* blocks;  ///< a TagList of FamilyBlocks
  Operands operands;
};

/// The operators of one exchange. The prolongation is a copy, since it runs when that finishes.
class KeptOperators {
 public:
  void keep(LevelOperators const& given) {
    operators_ = given;
    LevelOperator& later = operators_.prolongation;
    if (later.self != nullptr) later.self = later.keep(later.self, room_);
  }

  /// Lets go of any View that the copy holds.
  void release() {
    LevelOperator& later = operators_.prolongation;
    if (later.self != nullptr) later.self = later.keep(nullptr, room_);
  }

  LevelOperator const& prolongation() const { return operators_.prolongation; }
  LevelOperator const& restriction() const { return operators_.restriction; }

 private:
  LevelOperators operators_;
  std::any room_;
};

/// The LevelTables of a program, uploaded. Copies share the tables.
template <class Exec>
class LevelLaunches {
 public:
  LevelLaunches(Exec const& exec, LevelTables&& tables)
      : restrictions_(upload_lists(exec, tables.restrictions, bytes_)),
        prolongations_(upload_lists(exec, tables.prolongations, bytes_)),
        inner_faces_(upload_lists(exec, tables.inner_faces, bytes_)) {}

  void restrict_to_parents(Exec const& exec, Operands const& all, LevelOperator const& op) const {
    run("selvage::Exchange::restrict", exec, restrictions_, all, op);
  }

  void prolong(Exec const& exec, Operands const& all, Constants const& constants,
               LevelOperator const& op) const {
    run("selvage::Exchange::prolong", exec, prolongations_, all, op);
    for (std::size_t launch = 0; launch < inner_faces_.size(); ++launch) {
      InnerFaceKernel kernel{{}, constants};
      all.for_launch(launch).enter_in(kernel.addresses);
      launch_chunks("selvage::Exchange::inner_faces", exec, inner_faces_[launch], 0.25, kernel);
    }
  }

  std::size_t bytes() const { return bytes_; }

 private:
  template <class Tag>
  using Lists = std::vector<TagList<Tag, typename Exec::memory_space>>;

  static void run(char const* label, Exec const& exec, Lists<FamilyBlock> const& lists,
                  Operands const& all, LevelOperator const& op) {
    for (std::size_t launch = 0; launch < lists.size(); ++launch)
      if (!lists[launch].empty())
        op.run(op.self, &exec, {label, &lists[launch], all.for_launch(launch)});
  }

  std::size_t bytes_ = 0;
  Lists<FamilyBlock> restrictions_;
  Lists<FamilyBlock> prolongations_;
  Lists<InnerFaceBlock> inner_faces_;
};

}  // namespace selvage::detail
