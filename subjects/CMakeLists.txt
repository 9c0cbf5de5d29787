torchrift_library(subjects
  SOURCES
    essentials.cpp examination.cpp families.cpp recording.cpp vocabulary.cpp
    flow/essentials.cpp flow/examination.cpp flow/laws.cpp flow/passage.cpp flow/scripts.cpp
    flow/subject.cpp
    language/essentials.cpp language/examination.cpp language/passage.cpp language/subject.cpp
    network/examination.cpp network/passage.cpp network/subject.cpp network/survey.cpp
    programs/adapt.cpp programs/checks.cpp programs/essentials.cpp programs/examination.cpp
    programs/features.cpp programs/passage.cpp programs/situations.cpp programs/subject.cpp
    programs/variants.cpp
    pyro/essentials.cpp pyro/examination.cpp pyro/queries.cpp pyro/scripts.cpp pyro/subject.cpp
    script/runnable.cpp
  USES corpus executors generators reducer trial)

# Apart, since the Python module must not link LibTorch.
torchrift_library(model_subject SOURCES model/runnable.cpp USES trial)
