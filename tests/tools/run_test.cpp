#include "selvage_halo/run.hpp"

#include "selvage_halo/check.hpp"
#include "selvage_halo/plotfile.hpp"
#include "support/testing.hpp"

#include <selvage/containers/decompose.hpp>

#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

namespace selvage::test {
namespace {

/// A file's path in `command` starts with `prefix`, which stands for `folder`.
tool::Report run_command(std::string const& command, std::string const& prefix = "fixtures",
                         std::string const& folder = SELVAGE_FIXTURES) {
  std::istringstream words(command);
  std::vector<std::string> arguments(std::istream_iterator<std::string>(words), {});
  for (std::string& argument : arguments)
    if (argument.starts_with(prefix)) argument.replace(0, prefix.size(), folder);
  return tool::run(Communicator::world(),
                   tool::parse_options(arguments, std::cout).value_or(tool::Options{}));
}

/// Runs each row of a table of arguments, nonzero and checksum.
void expect_table(std::istream& table, std::string const& prefix, std::string const& folder) {
  int rows = 0;
  for (std::string line; std::getline(table, line);) {
    std::string const command = line.substr(0, line.find('\t'));
    if (line.starts_with('#')) continue;
    tool::Report const report = run_command(command, prefix, folder);
    EXPECT_EQ(detail::concatenate(command, '\t', report.nonzero, '\t', report.checksum), line);
    EXPECT_EQ(report.wrong, 0) << command;
    ++rows;
  }
  EXPECT_GT(rows, 0);
}

TEST(SelvageHalo, GivesKnownChecksums) {
  std::ifstream table(SELVAGE_FIXTURES "/../checksums.tsv");
  expect_table(table, "fixtures", SELVAGE_FIXTURES);
}

TEST(ReferenceData, GivesKnownChecksums) {
  std::ifstream table(SELVAGE_REFERENCE_DATA "/expected.tsv");
  if (!table) GTEST_SKIP() << "there is no " SELVAGE_REFERENCE_DATA;
  expect_table(table, "../shared", SELVAGE_REFERENCE_DATA);
}

TEST(ReferenceData, GivesKnownChecksumsOnHierarchies) {
  std::ifstream table(SELVAGE_REFERENCE_DATA "/expected-levels.tsv");
  if (!table) GTEST_SKIP() << "there is no " SELVAGE_REFERENCE_DATA;
  expect_table(table, "../shared", SELVAGE_REFERENCE_DATA);
}

TEST(SelvageHalo, ChecksEveryProlongationOnAllLevels) {
  std::set<std::int64_t> checksums;
  for (std::string const op : tool::prolongation_names) {
    auto const report = run_command(
        "--layout fixtures/plotfile --boundary antiperiodic,open --components 2 --prolong " + op);
    EXPECT_EQ(report.wrong, 0) << op;
    EXPECT_EQ(report.boxes, 5);
    EXPECT_EQ(report.cells, 128 + 208 + 48);
    checksums.insert(report.checksum);
  }
  EXPECT_EQ(checksums.size(), 4U);
}

TEST(SelvageHalo, NamesTheLineAtWhichAHeaderIsCutOrWrong) {
  std::ostringstream whole;
  whole << std::ifstream(SELVAGE_FIXTURES "/plotfile/Header").rdbuf();
  auto const parse = [](std::string const& text) {
    std::stringbuf buffer(text);
    tool::Scanner scanner(buffer, "Header");
    return tool::parse_header(scanner);
  };
  auto const replaced = [&](std::string const& old, std::string const& with) {
    std::string text = whole.str();
    for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
      text.replace(at, old.size(), with);
    return parse(text);
  };
  EXPECT_EQ(replaced("\n", " \r\n\r\n").levels[2].file, "Level_2/Cell_H");
  EXPECT_ERROR(parse(whole.str().substr(0, whole.str().find("0.75 1.25"))),
               "Header:28: the file is cut short");
  EXPECT_ERROR(replaced("\n1 2 1.5", "\n2 2 1.5"), "Header:25: the number of the next level is 2");
  EXPECT_ERROR(replaced("1.5e-03\n2\n0 -", "0\n40\n0 -"),
               "Header:7: the finest level is 40; it is from 0 to 31");
  EXPECT_ERROR(replaced("HyperCLaw-V1.1", "CheckPointVersion_1.0"), "is a checkpoint's Header");
}

TEST(ReferenceData, IsPlannedInLessMemoryThanItsGhostsTake) {
  if (!std::ifstream(SELVAGE_REFERENCE_DATA "/expected.tsv")) GTEST_SKIP() << "no reference data";
  auto const report =
      run_command("--layout data/layouts/ba.15784 --ghost 1", "data", SELVAGE_REFERENCE_DATA);
  EXPECT_LT(report.plan_bytes, report.nonzero * 8);
}

TEST(SelvageHalo, CountsTheTrafficOfAllRanks) {
  int const ranks = Communicator::world().size();
  auto const report =
      run_command(detail::concatenate("--box 4 --ghost 1:2 --components 5 --grid ", 4 * ranks));
  EXPECT_EQ(report.boxes, ranks);
  EXPECT_EQ(report.messages, ranks * std::min(ranks - 1, 2));
  EXPECT_EQ(report.bytes, ranks == 1 ? 0 : ranks * 3 * 5 * 8);
}

TEST(SelvageHalo, NoticesWrongCells) {
  auto const layout = tile(Box<1>{{0}, {4}}, 4, 1, periodic);
  tool::Check<1> const check(layout, 0, {{.ghosts = 1}});
  std::array<double, 6> memory{};
  BoxView<double, 1> const data(memory.data(), layout.domain().grow(1));
  check.set({&data, 1});
  data(-1) = data(3);  // the other ghost is left unfilled
  data(1) += 1;
  tool::Tally const tally = check.examine({&data, 1});
  EXPECT_EQ(tally.wrong, 2);
  EXPECT_EQ(tally.nonzero, 1);
}

TEST(SelvageHalo, RefusesBadInputOnEveryRank) {
  for (auto const& [command, cause] : std::vector<std::pair<char const*, char const*>>{
           {"--gird 8", "--gird"},
           {"--grid", "--grid"},
           {"--grid 8,,8", "--grid: \"\" is not a whole number"},
           {"--grid 8,0", "\"0\" is not a whole number from 1"},
           {"--grid 8x8", "\"8x8\""},
           {"--grid 99999999999", "to 1000000000"},
           {"--grid 1,1,1,1,1", "1 to 4 values"},
           {"--box 4,4", "--box has 2 values, but the domain has 3 axes"},
           {"--ghost -1", "--ghost: \"-1\""},
           {"--ghost 1:2:3", "--ghost: \"2:3\""},
           {"--boundary wall", "--boundary: \"wall\""},
           {"--components 0", "--components"},
           {"--op mean", "--op"},
           {"--parity red", "--parity"},
           {"--coarsen 2", "--coarsen requires --layout"},
           {"--layout fixtures/Cell_H --grid 8", "excludes"},
           {"--layout fixtures/Cell_H --ghost 1,1,1", "the domain has 2 axes"},
           {"--layout fixtures/Cell_H --coarsen 4", "Cell_H:7: --coarsen 4 does not divide"},
           {"--prolong cubic", "--prolong"},
           {"--refined fixtures/Cell_H:5", "--refined: \"5\" is not a whole number from 2 to 4"},
           {"--refined fixtures/Cell_H", "Cell_H has 2 axes, but the level below has 3"},
           {"--grid 2,2 --refined fixtures/Cell_H",
            "Cell_H:7: box 2 is not inside its level's domain"},
           {"--grid 4,4 --refined fixtures/Cell_H:4",
            "Cell_H:7: selvage::Levels: box 1 of level 1"},
           {"--layout fixtures/plotfile --ghost 5", "box 0 of level 2"},
           {"--layout fixtures/plotfile --op sum", "a hierarchy takes neither"},
           {"--layout fixtures/plotfile/Level_0", "Level_0/Header: cannot be read"},
           {"--layout fixtures/absent", "absent: cannot be read"},
           {"--layout fixtures/overlapping", "overlapping:4: box 3 overlaps box 1, on line 2"},
           {"--layout fixtures/three_boxes --ghost 1000000", "too large for memory"},
           {"--grid 1000000,1000000,1000000", "too large for memory"},
           {"--grid 1,1,1 --ghost 5000", "too large for memory"}})
    EXPECT_ERROR(run_command(command), cause) << command;
}

}  // namespace
}  // namespace selvage::test
