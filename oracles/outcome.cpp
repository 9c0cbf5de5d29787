#include <fmt/format.h>

#include <algorithm>

#include "oracles/oracles.h"
#include "oracles/scrub.h"
#include "support/text.h"

namespace torchrift {
namespace {

std::string describe(const Failure& failure) {
  return shorten(trim(fmt::format("{}: {}", failure.type, headline(failure.message))), 300) +
         (failure.is_suppressed ? " (suppress_errors hides it, and runs eager instead)" : "");
}

Symptom symptom_of(Kind kind, const Failure& failure) {
  return {.kind = kind,
          .type = failure.type,
          .frame = failure.frame,
          .message = scrub(failure.message)};
}

Verdict judge_eager_exception(const Failure& eager, const Observation& other,
                              const Promises& promises) {
  if (other.outcome == Outcome::Returned) {
    return Verdict::fail(symptom_of(Kind::MissingException, eager),
                         {.detail = "only eager raises " + describe(eager)});
  }
  const auto& caught_as = other.failure.caught_as;
  if (!promises.exception_types || std::ranges::count(caught_as, eager.type) > 0)
    return Verdict::pass();
  Symptom symptom = symptom_of(Kind::ExceptionType, eager);
  symptom.type = fmt::format("{} for {}", other.failure.type, eager.type);
  return Verdict::fail(symptom, {.detail = fmt::format("eager raises {}; compiled raises {}",
                                                       describe(eager), describe(other.failure))});
}

}  // namespace

Verdict same_outcome(const Observation& eager, const Observation& other, const Promises& promises) {
  if (eager.outcome != Outcome::Returned && eager.outcome != Outcome::Raised)
    return Verdict::not_tried("eager does not finish");
  const Failure& failure = other.failure;
  switch (other.outcome) {
    case Outcome::Crashed:
      return Verdict::fail({.kind = Kind::Crash, .type = failure.type},
                           {.detail = "the process died: " + failure.type});
    case Outcome::TimedOut:
      return Verdict::fail(
          {.kind = Kind::Hang},
          {.limit = failure.limit, .detail = fmt::format("no result after {} s", failure.limit)});
    case Outcome::OutOfMemory:
      return Verdict::fail({.kind = Kind::Memory},
                           {.limit = failure.limit,
                            .detail = fmt::format("used more than {} MiB", failure.limit >> 20)});
    case Outcome::Raised:
      if (auto limit = declared_limit(failure, promises.demands)) return std::move(*limit);
      if (eager.outcome == Outcome::Returned)
        return Verdict::fail(symptom_of(Kind::Exception, failure), {.detail = describe(failure)});
      break;
    case Outcome::Returned:
      if (eager.outcome == Outcome::Returned) return Verdict::pass();
      break;
  }
  return judge_eager_exception(eager.failure, other, promises);
}

}  // namespace torchrift
