torchrift_library(corpus
  SOURCES
    coverage.cpp decisions.cpp difference.cpp extent.cpp finding_json.cpp history.cpp issue_draft.cpp merge.cpp schema.cpp
    store.cpp store_findings.cpp suppressions.cpp trait.cpp trait_words.cpp
  USES program observations SQLiteCpp)
torchrift_share(known_issues.toml)
