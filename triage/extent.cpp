#include "triage/extent.h"

#include <algorithm>
#include <iterator>

#include "subjects/examination.h"
#include "triage/cause.h"

namespace torchrift {

MeasuredExtent measure_extent(Worker& worker, const Subject& reduced, const Finding& finding) {
  const Route& route = route_named(finding.symptom.stage);
  const Facets own = reduced.facets(finding.essentials);
  MeasuredExtent measured{{.is_measured = true, .own = own, .fails = own}};
  // Its place names an exception's cause, so there the extent only steers, and must come cheap.
  if (route.generates_code && identifies_cause(finding.symptom)) return measured;
  if (finding.symptom.kind == Kind::Hang) return measured;
  Extent& extent = measured.extent;
  for (const SubjectPtr& variant : reduced.variants(finding.essentials, !route.generates_code)) {
    Facets others;
    std::ranges::set_difference(variant->facets(finding.essentials), own,
                                std::inserter(others, others.end()));
    if (others.empty()) continue;
    const auto examination = variant->examination(worker);
    const Verdict& verdict = examination->on(route);
    measured.nominal_seconds += examination->nominal_seconds();
    if (verdict.passed()) extent.passes.merge(others);
    if (verdict.failed() && is_alike(verdict.symptom, finding.symptom)) extent.fails.merge(others);
  }
  std::erase_if(extent.passes,
                [&](const std::string& facet) { return extent.fails.contains(facet); });
  return measured;
}

}  // namespace torchrift
