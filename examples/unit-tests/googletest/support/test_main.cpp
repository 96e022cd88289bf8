// Runs GoogleTest, and adds each result to $REPORT at once, so that a crash loses only the later ones.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

class TapReport : public testing::EmptyTestEventListener {
    std::ofstream report{std::getenv("REPORT")};

    void OnTestEnd(const testing::TestInfo &test) override {
        const testing::TestResult &result = *test.result();
        report << (result.Failed() ? "not ok - " : "ok - ") << test.test_suite_name() << '.' << test.name()
               << (result.Skipped() ? " # SKIP\n" : "\n");
        for (int part = 0; part < result.total_part_count(); part++) {
            std::istringstream details(result.GetTestPartResult(part).summary());
            for (std::string line; std::getline(details, line);) report << "# " << line << '\n';
        }
        report.flush();
    }
};

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new TapReport);
    return RUN_ALL_TESTS();
}
