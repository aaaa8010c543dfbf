#pragma once

#include "program/copy_program.hpp"

#include <selvage/comm/packer.hpp>

#include <utility>

namespace selvage::detail {

struct PackerMaker {
  static Packer make(ExecRef exec, std::span<FieldRef const> fields, CopyProgram program) {
    return {exec, fields, std::move(program)};
  }
};

}  // namespace selvage::detail
