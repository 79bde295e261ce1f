#include "io/table_file.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench {

TEST_CASE("a table file keeps the order, types and values of its columns") {
  const testing::Sandbox box;
  const Table table{{{"zeta", Column::Integers{-1, std::int64_t{1} << 62}},
                     {"alpha", Column::Reals{NAN, 0.1}},
                     {"mid", Column::Texts{"", "Montúfar \"x\"\n"}}}};
  const Table empty{{{"words", Column::Texts{}}, {"numbers", Column::Reals{}}}};
  write_table_file(box.path("t.h5"), {"test", 1}, {{"full", table}, {"empty", empty}});

  const TableGroups read = read_table_file(box.path("t.h5"), {"test", 1}, {"full", "empty"});
  const std::vector<Column>& columns = read.at("full").columns;
  REQUIRE(columns.size() == 3);
  CHECK(columns[0].name + columns[1].name + columns[2].name == "zetaalphamid");
  CHECK((columns[0].values == table.columns[0].values));
  CHECK(std::isnan(std::get<double>(columns[1].cell(0))));
  CHECK(std::get<double>(columns[1].cell(1)) == 0.1);
  CHECK((columns[2].values == table.columns[2].values));
  CHECK((read.at("empty").at("words").values == empty.columns[0].values));
  CHECK(file_format_name(box.path("t.h5")) == "test");
}

TEST_CASE("a foreign, newer or truncated table file is refused with the cause") {
  const testing::Sandbox box;
  write_table_file(box.path("t.h5"), {"test", 2}, {{"group", {{{"a", Column::Integers{1, 2}}}}}});
  const auto read = [&](const std::string& name, const FileFormat& format, const std::string& group = "group") {
    return read_table_file(box.path(name), format, {group});
  };
  CHECK_THROWS_WITH(read("t.h5", {"other", 2}), HasText("its format is 'test'"));
  CHECK_THROWS_WITH(read("t.h5", {"test", 1}), HasText("format_version is 2"));
  CHECK_THROWS_WITH(read("t.h5", {"test", 2}, "absent"), HasText("/absent is missing"));
  CHECK_THROWS_WITH(read("none.h5", {"test", 2}), HasText("No such file"));
  box.write("text.h5", "a,b\n0,1\n");
  CHECK_THROWS_WITH(read("text.h5", {"test", 2}), HasText("not an HDF5 file"));
  const std::string bytes = box.read("t.h5");
  for (std::size_t size = 8; size < bytes.size(); size += 257) {
    box.write("cut.h5", bytes.substr(0, size));
    CHECK_THROWS_WITH(read("cut.h5", {"test", 2}), HasText("truncated"));
  }
}

}  // namespace beliefbench
