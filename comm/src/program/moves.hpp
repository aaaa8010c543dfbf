#pragma once

#include "program/constant_formulas.hpp"
#include "program/message_builder.hpp"

#include <array>
#include <map>
#include <set>
#include <vector>

namespace selvage::detail {

enum class MessageEnd : std::uint8_t { send, receive };

/// This rank's end of a region that travels in a message, but is in no Pattern.
struct RegionMove {
  End own;
  PerLoop counts;
  LoopOrder order;  ///< in the message, with the components last
  Element element;
  /// Whether it has the region's first component. The two ends may batch those differently.
  bool is_first;

  // On arrival.
  Op op = Op::assign;
  ConstantFormula factor{};
};

/// Two peers add the moves between them in the same order.
class Moves {
 public:
  void add(MessageEnd direction, int peer, RegionMove move) {
    by_peer_[static_cast<int>(direction)][peer].push_back(std::move(move));
  }

  std::set<int> peers(MessageEnd direction) const;

  /// Adds them to the message that has been begun, and to the program's pack or unpack.
  void compile(MessageEnd direction, int peer, MessageBuilder& builder, CopyProgram& program) const;

 private:
  std::array<std::map<int, std::vector<RegionMove>>, 2> by_peer_;
};

}  // namespace selvage::detail
