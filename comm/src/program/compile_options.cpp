#include "program/compile_options.hpp"

#include "program/field_parts.hpp"
#include "program/message_builder.hpp"

namespace selvage::detail {

CopyProgram begin_program(CompileOptions const& options, std::size_t fields) {
  constexpr char const* verbs[] = {"fill", "sum", "min", "max"};
  Launches const none((fields + fields_per_launch - 1) / fields_per_launch);
  return {.tables = {.pack = none, .local = none, .unpack = none},
          .description = verbs[static_cast<int>(options.operation)] + options.description + " of"};
}

void finish_program(CopyProgram& program, MessageFormat const& format) {
  program.tables.outbox_bytes = program.sends.buffer_bytes;
  program.tables.inbox_bytes = program.receives.buffer_bytes;
  if (!format.on_host) return;
  find_pieces_in_fields(program.tables.pack, program.sends);
  find_pieces_in_fields(program.tables.unpack, program.receives);
}

void check_scalars(FieldRef const& field, CompileOptions const& options) {
  ScalarKind const kind = shape_in(field).element.kind;
  if (options.operation != Operation::fill && kind == ScalarKind::unknown)
    fail(naming(options.call, field),
         " can only be copied, since its elements are not of a known scalar type: "
         "a number, a complex one, or a std::array or Kokkos::Array of those");
  if (options.operation != Operation::fill && options.operation != Operation::sum &&
      kind == ScalarKind::complex)
    fail(naming(options.call, field), " is complex, and so has no min or max");
  if (options.average && kind != ScalarKind::real && kind != ScalarKind::complex)
    fail(naming(options.call, field), " holds integers, which have no average");
}

Op op_of(Operation operation) {
  constexpr Op ops[] = {Op::assign, Op::add, Op::min, Op::max};
  return ops[static_cast<int>(operation)];
}

std::string describe_element(FieldShape const& shape) {
  constexpr char const* kinds[] = {"opaque", "integer", "unsigned", "real", "complex"};
  auto const [bytes, scalars, kind] = shape.element;
  if (scalars == 1 || kind == ScalarKind::unknown)
    return concatenate(bytes, "-byte ", kinds[static_cast<int>(kind)]);
  return concatenate("array of ", scalars, ' ', bytes / scalars, "-byte ",
                     kinds[static_cast<int>(kind)]);
}

std::string describe_factors(FieldShape const& shape) {
  std::string text;
  for (WrapFactor const& factor : shape.factors) {
    text += is_sign(factor) ? concatenate(" factor ", factor.value.real()) : " a factor";
    text += concatenate(" on axis ", factor.axis);
    for (int const c : factor.components) text += concatenate(" c", c);
  }
  return text;
}

std::string describe_field(FieldRef const& field, int dimension) {
  std::string text = describe_element(shape_in(field)) + ' ';
  for (int d = 0; d < dimension; ++d)
    text += boxes_in(field).centring[d] == Centring::node ? 'n' : 'c';
  return text + describe_factors(shape_in(field));
}

}  // namespace selvage::detail
