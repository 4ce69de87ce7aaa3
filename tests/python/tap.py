"""Has pytest answer in TAP, as the other tests do."""

import pytest

reports = []


def pytest_collectreport(report):
    if not report.passed:
        reports.append(report)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        reports.append(report)


def pytest_sessionfinish(session, exitstatus):
    print(f"1..{len(reports)}")
    for report in reports:
        skip = f" # SKIP {report.longrepr[-1]}" if report.skipped else ""
        print(f"{'not ok' if report.failed else 'ok'} - {report.nodeid.replace('#', '')}{skip}")
        for line in report.longreprtext.splitlines() if report.failed else []:
            print(f"# {line}")
    # pytest takes it amiss if all modules were skipped.
    if reports and exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK
