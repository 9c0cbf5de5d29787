#include "corpus/coverage.h"

#include "corpus/sql.h"

namespace torchrift {

std::vector<std::string> operators_judged_on(Store& store, const std::string& route) {
  auto row = sql::query(
      store.database(),
      "SELECT DISTINCT name FROM coverage WHERE kind = 'operator' AND route = ? AND count > 0",
      route);
  std::vector<std::string> names;
  while (row.executeStep()) names.push_back(row.getColumn(0));
  return names;
}

}  // namespace torchrift
