#pragma once

#include "program/copy_program.hpp"

#include <selvage/comm/packer.hpp>

#include <utility>

namespace selvage::detail {

struct PackerMaker {
  static Packer make(ExecRef exec, ExchangeArguments const& arguments, CopyProgram program) {
    return {exec, arguments, std::move(program)};
  }
};

}  // namespace selvage::detail
