torchrift_library(reducer
  SOURCES
    complexity.cpp reduce.cpp stand_ins.cpp
    passes/arguments.cpp passes/data.cpp passes/dresses.cpp passes/scenario.cpp passes/sizes.cpp
    passes/statements.cpp
  USES program executors)
target_sources(reducer PRIVATE flow/reduce.cpp language/reduce.cpp network/reduce.cpp
  pyro/reduce.cpp)
target_sources(reducer PRIVATE
  source/classes.cpp source/deletions.cpp source/expressions.cpp source/functions.cpp
  source/lanes.cpp source/search.cpp source/tidying.cpp)
