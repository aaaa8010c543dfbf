#include "common/output.hpp"
#include "common/runtime.hpp"
#include "options.hpp"
#include "run.hpp"

#include <algorithm>
#include <iostream>

namespace {

enum Status : std::uint8_t { right, wrong_cells, refused };

/// A file's name may hold line breaks or terminal commands.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
  return text;
}

Status once_written(Status status) {
  return selvage::tool::has_written_output("selvage-halo") ? status : refused;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace selvage;
  Runtime const runtime;
  auto const comm = Communicator::world();
  std::ostream nowhere(nullptr);
  std::ostream& out = comm.rank() == 0 ? std::cout : nowhere;

  try {
    auto const options = tool::parse_options({argv + 1, argv + argc}, out);
    if (!options) return once_written(right);
    tool::Report const report = tool::run(comm, *options);
    (options->json ? tool::print_json : tool::print_table)(out, report);
    return once_written(report.wrong == 0 ? right : wrong_cells);
  } catch (Error const& error) {
    if (comm.rank() == 0) std::cerr << "selvage-halo: " + on_one_line(error.what()) + '\n';
    return refused;
  }
}
