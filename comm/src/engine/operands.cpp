#include <selvage/comm/detail/engine/operands.hpp>

namespace selvage::detail {

void Operands::enter_in(Addresses& addresses) const {
  addresses.messages = messages;
  addresses.indices = indices;
  addresses.tables = 0;
  addresses.fields[scratch_field] = scratch;
  for (std::size_t f = 0; f < fields.size(); ++f) {
    auto const* const table = FieldAccess::info(fields[f])->addresses.get();
    addresses.fields[f] =
        table != nullptr ? static_cast<void const*>(table->get()) : FieldAccess::data(fields[f]);
    if (table != nullptr) addresses.tables |= 1U << f;
  }
}

bool Operands::are_aligned_to(std::size_t bytes) const {
  std::uintptr_t bits = 0;
  for (FieldRef const& field : fields)
    bits |= FieldAccess::info(field)->address_bits |
            reinterpret_cast<std::uintptr_t>(FieldAccess::data(field));
  return bits % bytes == 0;
}

}  // namespace selvage::detail
