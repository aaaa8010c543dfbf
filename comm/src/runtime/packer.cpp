#include "program/copy_program.hpp"

#include <selvage/comm/packer.hpp>

#include <utility>

namespace selvage {
namespace {

BufferLayout layout_of(detail::Messages const& messages) {
  BufferLayout layout{.bytes = static_cast<std::size_t>(messages.buffer_bytes)};
  for (auto const& message : messages.list)
    layout.messages.push_back({message.peer, static_cast<std::size_t>(message.offset),
                               static_cast<std::size_t>(message.bytes)});
  return layout;
}

}  // namespace

Packer::Packer(detail::ExecRef exec, detail::ExchangeArguments const& arguments,
               detail::CopyProgram&& program)
    : factory_(exec.factory),
      fields_(arguments.fields.begin(), arguments.fields.end()),
      sends_(layout_of(program.sends)),
      receives_(layout_of(program.receives)),
      engine_(exec.factory->make_engine(exec.instance, std::move(program.tables))) {
  std::vector<detail::Constant> constants;
  program.constants.evaluate(arguments, constants);
  engine_.get()->set_constants(constants);
}

detail::PackEngine& Packer::engine(detail::ExecRef exec, std::span<std::byte const> buffer,
                                   BufferLayout const& layout) const {
  char const* const call = "selvage::Packer: ";
  if (engine_.get() == nullptr) detail::fail(call, "moved from, or Kokkos has ended");
  if (exec.factory != factory_)
    detail::fail(call, "it was made for ", factory_->name, ", not ", exec.factory->name);
  if (buffer.size() < layout.bytes)
    detail::fail(call, "the buffer has ", buffer.size(), " bytes, but needs ", layout.bytes);
  if (reinterpret_cast<std::uintptr_t>(buffer.data()) % 16 != 0)
    detail::fail(call, "the buffer is not aligned to 16 bytes");
  return *engine_.get();
}

}  // namespace selvage
