// What the tests of causes share.
#pragma once

#include <cmath>
#include <functional>
#include <string>

#include "cli/why/changes.h"
#include "cli/why/explain.h"
#include "tests/unit/cli/test_service.h"

namespace spanprof {

inline const std::string kHandler = "java.lang.Thread.run a.Web$$Lambda.run a.Web.handle ";
inline const std::string kUsualWork = kHandler + "a.Web.render a.Util.hash";
inline const std::string kNap = kHandler + "a.Pay.retry java.lang.Thread.sleep";

// One request in `every` also does `rare`.
inline void Play(TestService& service, int requests, int every, const std::function<void()>& rare) {
  for (int i = 0; i < requests; ++i) {
    service.Request("GET /", [&] {
      service.Compute(2, kUsualWork);
      if (i % every == every - 1) rare();
    });
  }
}

inline Explanation ExplainPlay(TestService& service, const FilterOptions& options = {}) {
  service.Read(options);
  return Explain(*service.selection, *service.timeline);
}

bool IsAbout(auto nanos, double millis) {
  return std::abs((static_cast<double>(nanos) / kMs) - millis) <= std::abs(millis) / 10;
}

inline Cause OnlyCause(const Explanation& explanation, TimeKind kind, const std::string& frame,
                       double millis) {
  REQUIRE(explanation.causes.size() == 1);
  const Cause& cause = explanation.causes[0];
  CHECK(KindName(cause.kind) == KindName(kind));
  CHECK(cause.frame == frame);
  CAPTURE(cause.excess);
  CHECK(IsAbout(cause.excess, millis));
  return cause;
}

// Of services that have been read.
inline TagChange DiffPlays(const TestService& before, const TestService& after, size_t rank = 0) {
  return FindChanges({{{*before.selection, *before.timeline}, {*after.selection, *after.timeline}}})
      .tags.at(rank);
}

// As "io a.Db.ask, wait a.Pay.retry", in order.
inline std::string Summary(const auto& causes) {
  std::string text;
  for (const auto& cause : causes)
    text += (text.empty() ? "" : ", ") + std::string(KindName(cause.kind)) + " " + cause.frame;
  return text;
}

}  // namespace spanprof
