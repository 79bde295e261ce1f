#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/tracking/comparison.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "tracking/history/histories.hpp"

namespace beliefbench::tracking {
namespace {

std::string document_of(const std::string& rows) {
  return "{\n\"context\": {\"host_name\": \"box\"},\n\"benchmarks\": [" + rows + "]\n}\n";
}

Measurements parse_rows(const std::string& rows) {
  return read_source({"in.json", document_of(rows)});
}

std::string aggregate_rows(const std::string& mean) {
  const std::string shared = R"("run_name": "a", "run_type": "aggregate", "repetitions": 10, "iterations": 10)";
  return R"({"name": "a_mean", "aggregate_name": "mean", "real_time": )" + mean + ", " + shared + "}," +
         R"({"name": "a_stddev", "aggregate_name": "stddev", "real_time": 2, )" + shared + "}," +
         R"({"name": "a_cv", "aggregate_name": "cv", "real_time": 0.02, )" + shared + "}";
}

Measurements rate_rows(double time, double rate) {
  std::string rows;
  for (int index = 0; index < 8; ++index) {
    const double jitter = 1 + 0.002 * index;
    rows += std::string(index == 0 ? "" : ",") + R"({"name": "a", "real_time": )" + std::to_string(time * jitter) +
            R"(, "bytes_per_second": )" + std::to_string(rate / jitter) + "}";
  }
  return parse_rows(rows);
}

}  // namespace

TEST_CASE("each row has its own time unit, and aggregates and fits are not samples") {
  const Measurements all = parse_rows(R"(
    {"name": "a/8", "run_name": "a/8", "run_type": "iteration", "real_time": 2000, "time_unit": "ns"},
    {"name": "a/8", "run_name": "a/8", "run_type": "iteration", "real_time": 0.002, "time_unit": "ms"},
    {"name": "a/8_mean", "run_name": "a/8", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 7},
    {"name": "a_BigO", "run_name": "a", "run_type": "aggregate", "aggregate_name": "BigO", "real_coefficient": 1},
    {"name": "a_RMS", "run_name": "a", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.1},
    {"name": "b_mean", "run_name": "b_mean", "run_type": "iteration", "real_time": 3, "time_unit": "s"},
    {"name": "old", "real_time": 5, "time_unit": "us"}, {"name": "old_stddev", "real_time": 1, "time_unit": "us"})");
  REQUIRE(all.cases.size() == 3);
  CHECK(all.cases[0].find("real_time")->repetitions() == 2);
  CHECK(all.cases[0].find("real_time")->typical() == Approx(2e-6));
  CHECK(all.cases[1].name == "b_mean");
  CHECK(all.cases[2].find("real_time")->typical() == Approx(5e-6));
}

TEST_CASE("two benchmarks of one name stay apart") {
  const Measurements all = parse_rows(
      R"({"name": "a", "family_index": 0, "real_time": 1}, {"name": "a", "family_index": 1, "real_time": 9})");
  REQUIRE(all.cases.size() == 2);
  CHECK(all.cases[1].name == "a #2");
}

TEST_CASE("files with only aggregates are judged from mean and deviation") {
  const Measurements before = parse_rows(aggregate_rows("100"));
  const Finding slower = finding_of(compare(before, parse_rows(aggregate_rows("130")), {}), "a", "real_time");
  CHECK(slower.verdict == Verdict::kSlower);
  CHECK(slower.log_ratio.estimate == Approx(std::log(1.3)));
  CHECK(finding_of(compare(before, parse_rows(aggregate_rows("101")), {}), "a", "real_time").verdict == Verdict::kSame);
}

TEST_CASE("an error is a regression and a skip is a vanished case") {
  const Measurements good = parse_rows(R"({"name": "a", "real_time": 1})");
  const Measurements errored =
      parse_rows(R"({"name": "a", "real_time": 0, "error_occurred": true, "error_message": "no disk"})");
  const Measurements skipped = parse_rows(R"({"name": "a", "real_time": 0, "skipped": true, "skip_message": "old"})");
  CHECK(compare(good, errored, {}).fails(false));
  CHECK(finding_of(compare(good, errored, {}), "a", "status").note == "no disk");
  CHECK(finding_of(compare(good, skipped, {}), "a", "status").verdict == Verdict::kVanished);
  CHECK(finding_of(compare(errored, good, {}), "a", "status").verdict == Verdict::kBetter);
  CHECK(finding_of(compare(errored, errored, {}), "a", "status").verdict == Verdict::kInconclusive);
  CHECK_FALSE(compare(skipped, skipped, {}).fails(true));
}

TEST_CASE("bare NaN and Infinity are missing values, and stay text inside a name") {
  const Measurements all = parse_rows(R"({"name": "NaN \"inf\"", "real_time": NaN, "a": -Infinity, "b": -nan},
                                         {"name": "NaN \"inf\"", "real_time": Infinity, "a": inf})");
  REQUIRE(all.cases.at(0).name == "NaN \"inf\"");
  CHECK(finding_of(compare(all, all, {}), all.cases[0].name, "real_time").verdict == Verdict::kInconclusive);
}

TEST_CASE("a rate is worse when it falls, and is left out where it only restates the time") {
  const Measurements before = rate_rows(100, 1e6);
  CHECK(finding_of(compare(before, rate_rows(100, 5e5), {}), "a", "bytes_per_second").verdict == Verdict::kSlower);
  CHECK(finding_of(compare(before, rate_rows(100, 2e6), {}), "a", "bytes_per_second").verdict == Verdict::kFaster);
  CHECK(compare(before, rate_rows(200, 5e5), {}).regressions() == 1);
  const Comparison asked = compare(before, rate_rows(200, 5e5), {.metrics = {"bytes_per_second"}});
  CHECK(finding_of(asked, "a", "bytes_per_second").verdict == Verdict::kSlower);
}

TEST_CASE("a figure that the new file lacks is not taken to be unchanged") {
  const Measurements before = parse_rows(R"({"name": "a", "real_time": 1, "max_bytes_used": 8, "flops": 5})");
  const Comparison comparison = compare(before, parse_rows(R"({"name": "a", "real_time": 1})"), {});
  CHECK(finding_of(comparison, "a", "max_bytes_used").note == "no usable value in the new one");
  CHECK_THROWS(finding_of(comparison, "a", "flops"));
}

TEST_CASE("against a history too, wall times of several threads are not judged across version 1.9") {
  const auto written_by = [](const std::string& version, const std::string& time) {
    return read_source({"in.json", R"({"context": {"host_name": "box", "library_version": ")" + version +
                                       R"("}, "benchmarks": [{"name": "a/threads:4", "real_time": )" + time + "}]}"});
  };
  History history;
  add_measurements(history, written_by("v1.8.5", "1"), {"old"}, {});
  const auto verdict = [&](const char* version) {
    return finding_of(compare_with_history(history, "", written_by(version, "4")), "a/threads:4", "real_time").verdict;
  };
  CHECK(verdict("") == Verdict::kSlower);
  for (const char* version : {"v1.9.0", "1.10.2", "v2.0.0-3-gabc"}) CHECK(verdict(version) == Verdict::kInconclusive);
}

TEST_CASE("the process's CPU time of several threads is not judged across version 1.9, and a thread's own is") {
  const auto written_by = [](const std::string& version, const std::string& time) {
    Measurements all = parse_rows(R"({"name": "a/threads:4", "cpu_time": )" + time +
                                  R"(}, {"name": "a/process_time/threads:4", "cpu_time": )" + time +
                                  R"(}, {"name": "a/process_time/threads:1", "cpu_time": )" + time + "}");
    all.toolchain = version;
    return all;
  };
  const Comparison across = compare(written_by("v1.8.5", "1"), written_by("v1.9.1", "4"), {.metrics = {"cpu_time"}});
  CHECK(finding_of(across, "a/process_time/threads:4", "cpu_time").verdict == Verdict::kInconclusive);
  CHECK(across.regressions() == 2);
}

TEST_CASE("a counter without noise is judged from one sample, from 0 too, and in its own direction") {
  const auto verdict = [](const std::string& counter, const std::string& before, const std::string& after) {
    const auto file = [&](const std::string& value) {
      return parse_rows(R"({"name": "a", "real_time": 1, ")" + counter + "\": " + value + "}");
    };
    return finding_of(compare(file(before), file(after), {.metrics = {counter}}), "a", counter).verdict;
  };
  CHECK(verdict("allocs", "10", "12") == Verdict::kWorse);
  CHECK(verdict("allocs", "100", "105") == Verdict::kUnchanged);
  CHECK(verdict("allocs", "0", "0") == Verdict::kUnchanged);
  CHECK(verdict("allocs", "0", "1") == Verdict::kWorse);
  CHECK(verdict("allocs", "0", "3.3333333333333331e-01") == Verdict::kWorse);
  CHECK(verdict("allocs", "3", "0") == Verdict::kBetter);
  for (const char* unwanted : {"miss_rate", "CacheMissRate", "error_rate", "faults/s", "FooInvRate"})
    CHECK(verdict(unwanted, "5.0000000000000003e-02", "0.06") == Verdict::kWorse);
  for (const char* wanted : {"hit_rate", "transmission_rate", "FooRate"})
    CHECK(verdict(wanted, "0.5", "0.6") == Verdict::kBetter);
  CHECK(verdict("latency", "1.2345678901234567", "1.4345678901234567") == Verdict::kInconclusive);
}

TEST_CASE("a counter that looks steady in only one file can be pooled") {
  const auto with = [](const std::string& value) {
    return parse_rows(R"({"name": "a", "real_time": 1, "allocs": )" + value + "}").cases.at(0);
  };
  CHECK(pooled({with("0.3333333333333333"), with("0"), with("0")}).at(0).find("allocs")->typical() == 0);
}

TEST_CASE("CPU time stands in only where it covers the work") {
  const auto stands_in = [](const std::string& name) {
    return !parse_rows(R"({"cpu_time": 1, "name": ")" + name + "\"}")
                .cases.at(0)
                .find("cpu_time")
                ->stands_in_for.empty();
  };
  for (const char* name : {"a/8", "a/process_time/real_time"}) CHECK(stands_in(name));
  for (const char* name : {"a/real_time", "a/manual_time/threads:2"}) CHECK_FALSE(stands_in(name));
}

TEST_CASE("a suite is asked for a case by its own name, whatever characters that has") {
  const Measurements all = parse_rows(R"({"name": "f<a*>(b[1]).+", "real_time": 1, "family_index": 0},
                                         {"name": "f<a*>(b[1]).+", "real_time": 1, "family_index": 1})");
  const std::vector cases{&all.cases.at(1)};
  CHECK(adapter_named(all.format).arguments({cases, "", {}, "out"}).front() ==
        R"(--benchmark_filter=^(f<a\*>\(b\[1]\)\.\+)$)");
}

TEST_CASE("encodings and a banner make no difference") {
  const std::string latin1 = document_of("{\"name\": \"caf\xE9\", \"real_time\": 1}");
  const std::string utf8 = document_of("{\"name\": \"caf\xC3\xA9\", \"real_time\": 1}");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : latin1) utf16 += {letter, '\0'};
  for (const std::string& text : {latin1, utf16, "\xEF\xBB\xBF" + utf8, "loading \"data\n" + utf8}) {
    CHECK(read_measurements(testing::Sandbox().write("in.json", text)).cases.at(0).name == "caf\xC3\xA9");
  }
}

TEST_CASE("a file cut anywhere is called truncated, and other faults are named") {
  const auto complaint = [](const std::string& text) -> std::string {
    try {
      read_source({"in.json", text});
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  };
  const std::string whole = document_of(R"({"name": "a b", "real_time": 1.5e3, "skipped": false, "x": NaN})");
  for (std::size_t size = 1; size + 1 < whole.size(); ++size) {
    CAPTURE(size);
    CHECK(complaint(whole.substr(0, size)).starts_with("in.json: the JSON is truncated"));
  }
  CHECK(complaint("").find("empty") != std::string::npos);
  CHECK(complaint("name,iterations\n").find("--benchmark_out") != std::string::npos);
  CHECK(complaint("{\n\"a\" 1,\n\"b\": 2}").starts_with("in.json: line 2: invalid JSON"));
  for (const std::string number : {"2,400", "1,000,567", "1.234.567", "1,5e+03", "2'400", "2\u202f400"})
    CHECK_THAT(complaint(document_of(R"({"iterations": )" + number + "}")), HasText("locale") && !HasText("_out"));
  CHECK(complaint("{}").find("\"benchmarks\"") != std::string::npos);
  CHECK(complaint(document_of("3")).find("has no name") != std::string::npos);
  CHECK(complaint(document_of(R"({"name": "a", "real_time": 1, "time_unit": "h"})")).find("'h'") != std::string::npos);
  CHECK(complaint(document_of(R"({"name": "a", "real_time": "1"})")).find("not a number") != std::string::npos);
}

}  // namespace beliefbench::tracking
