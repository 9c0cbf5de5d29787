find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# Nothing here may use `executors`: the module is imported beside the user's own PyTorch.
pybind11_add_module(_core NO_EXTRAS core.cpp)
target_link_libraries(_core PRIVATE corpus model_subject)
target_compile_definitions(_core PRIVATE TORCHRIFT_VERSION="${PROJECT_VERSION}")

# With build/python on PYTHONPATH, the package is as pip lays it out.
set(package ${CMAKE_CURRENT_BINARY_DIR}/torchrift)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files torchrift/*.py torchrift/*.pyi torchrift/py.typed)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS torchrift)
foreach(file ${files} ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/share)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION ${TORCHRIFT_HOME})
endif()
