#include "cli/command_line.h"

#include <SQLiteCpp/Exception.h>
#include <fmt/format.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <random>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/configuration.h"
#include "cli/console.h"
#include "cli/duration.h"
#include "cli/outcome.h"
#include "cli/targets.h"
#include "program/omissions.h"
#include "program/operator.h"
#include "routes/kernel.h"
#include "routes/routes.h"
#include "subjects/families.h"
#include "subjects/network/survey.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

constexpr double kDefaultSeconds = 600;
constexpr int64_t kLargestCount = 1'000'000'000;

int64_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

template <class Item>
std::vector<std::string> names_of(const std::vector<Item>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(item.name);
  return names;
}

/// People also write `torch.any`, `aten.any.dim` and `add_`.
std::string operator_called(const std::string& spelling) {
  static const Pattern kName(
      R"((?:(?:torch|ops|aten|nn|functional|F|Tensor)(?:\.|::))*([\w.]+?)_?)");
  std::string name = kName.match(spelling).value_or(Pattern::Groups{"", spelling})[1];
  for (const std::string& form : {name, name.substr(0, name.find('.'))}) {
    if (find_operator(form) != nullptr) return form;
  }
  std::ranges::replace(name, '.', '_');
  for (const Operator& op : operators()) {
    if (op.name == name || (calls_aten(op) && aten_name(op) == name)) return op.name;
  }
  throw UserError(fmt::format("unknown operator '{}'; `ops` lists those that are known", spelling));
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "torchrift " TORCHRIFT_VERSION);
    app_.require_subcommand(0, 1);
    add_fuzz();
    add_generate();
    add_check();
    add_reduce();
    add_suppressions(add("list", "List the findings", list, "list --json"));
    add_suppressions(add_id(add("show", "Show a finding", show, "show 32f3")));
    add_id(add("repro", "Print a finding's script", repro, "repro 32f3 > repro.py"));
    CLI::App* draft =
        add_id(add("report", "Print a draft for an issue", report, "report 32f3 > issue.md"));
    draft->add_option("--trace", options_.output, "Also write the reproducer's log for tlparse")
        ->type_name("FILE");
    add_sandbox(draft);
    add_bisect();
    add("targets", "List the PyTorch versions that --torch has installed", list_targets,
        "targets --remove 2.8.0")
        ->add_option("--remove", options_.words, "Delete these")
        ->delimiter(',')
        ->type_name("VERSION");
    add_retest();
    add_triage();
    add_dashboard();
    add("merge", "Add other databases to --db", merge, "merge a.db b.db")
        ->add_option("databases", options_.words, "The other databases")
        ->required();
    add("judge", "Judge the replies to `generate --requests`", judge, "judge replies.jsonl")
        ->add_option("file", options_.id, "What `python worker --replay` wrote")
        ->required();
    add("ops", "List the operators known, and those of the target that are not", ops, "ops");
    add_selection(add("doctor", "Check that the target and every route work", doctor,
                      "doctor --python ~/nightly/bin/python"));
    add("completion", "Print a script that completes commands and flags", nullptr,
        "completion bash > ~/.local/share/bash-completion/completions/torchrift")
        ->add_option("shell", shell_)
        ->check(CLI::IsMember({"bash", "zsh", "fish"}))
        ->required();
    add_common(&app_);
  }

  int run(int argc, char** argv) {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    options_.script.arguments.assign(std::min(dashes + 1, argv + argc), argv + argc);
    try {
      app_.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw UserError(fmt::format("{}; see --help", error.what()));
    }
    if (!shell_.empty()) {
      print(completion_script(app_, shell_));
      return 0;
    }
    if (command_ == nullptr)
      throw UserError("name a command, such as `fuzz --time 2m`; --help lists them");
    if (release_ && !options_.campaign.python.empty())
      throw UserError("give either --torch or --python");
    const bool names_a_python = !options_.campaign.python.empty();
    if (configuration_ ? !configuration_->empty() : std::filesystem::exists(kDefaultConfiguration))
      apply_configuration(configuration_.value_or(kDefaultConfiguration), app_,
                          *app_.get_subcommands().front());
    if (names_a_python) release_.reset();  // a flag comes before the file's other key
    complete_options();
    try {
      return command_(options_);
    } catch (const SQLite::Exception& error) {
      throw UserError(fmt::format("the database {} failed: {}", options_.database, error.what()));
    }
  }

 private:
  using Command = int (*)(const Options&);

  CLI::App* add(const char* name, const char* description, Command command, const char* example) {
    CLI::App* app =
        app_.add_subcommand(name, description)->callback([this, command] { command_ = command; });
    app->footer(fmt::format("Example: torchrift {}", example));
    add_common(app);
    return app;
  }

  void add_common(CLI::App* app) {
    const char* group = "COMMON OPTIONS";
    app->add_option("--db", options_.database, "The database (default: torchrift.db)")
        ->type_name("FILE")
        ->group(group);
    app->add_option("--python", options_.campaign.python,
                    "The Python whose PyTorch is tested (default: torchrift's own)")
        ->type_name("PATH")
        ->group(group);
    app->add_option("--torch", release_, "Test this release instead, which is installed once")
        ->type_name("VERSION")
        ->group(group);
    app->add_option("--config", configuration_,
                    "Flags from a file (default: torchrift.toml, if there)")
        ->type_name("FILE")
        ->group(group);
    app->add_option("--device", device_, "Where programs run: cpu (default) or cuda")
        ->check(CLI::IsMember({"cpu", "cuda"}).description(""))
        ->type_name("NAME")
        ->group(group);
    app->add_flag("--json", options_.json, "Print one JSON value")->group(group);
  }

  CLI::App* add_id(CLI::App* app) {
    app->add_option("id", options_.id, "A finding's id, or its start")->required();
    return app;
  }

  void add_suppressions(CLI::App* app) {
    // CLI11 would read an empty value as none given.
    app->add_option_function<std::string>(
           "--suppressions", [this](const std::string& file) { options_.suppressions = file; },
           "Known bugs (default: those that come with torchrift; '' for none)")
        ->type_name("FILE");
  }

  void add_outcome(CLI::App* app) {
    app->add_flag("--fail-on-new", options_.fail_on_new,
                  "Exit with 1 for a new or regressed finding that is not suppressed");
    add_suppressions(app);
    app->add_option("--markdown,--summary", options_.markdown, "Write a summary in Markdown")
        ->type_name("FILE");
    app->add_option("--junit", options_.junit, "Write JUnit XML")->type_name("FILE");
    add_sandbox(app);
  }

  void add_sandbox(CLI::App* app) {
    app->add_flag("--no-sandbox", no_sandbox_, "Run scripts without bubblewrap");
  }

  CLI::Option* add_time(CLI::App* app, const char* description) {
    const auto set_time = [this](const std::string& text) {
      options_.campaign.seconds = parse_duration(text);
    };
    return app->add_option_function<std::string>("--time", set_time, description)
        ->type_name("TIME");
  }

  static CLI::Option* add_count(CLI::App* app, const char* name, int64_t& value, int64_t most,
                                const char* description) {
    return app->add_option(name, value, description)
        ->check(CLI::Range(int64_t{1}, most).description(""))
        ->type_name("N");
  }

  void add_selection(CLI::App* app) {
    CampaignSettings& settings = options_.campaign;
    app->add_option("--seed", seed_, "The random seed (default: a new one)")
        ->check(CLI::Range(int64_t{0}, INT64_MAX - 1).description(""))
        ->type_name("N");
    app->add_option("--family", settings.families, "Some of " + join(names_of(families()), ", "))
        ->delimiter(',')
        ->type_name("NAME");
    app->add_option("--route", settings.routes, "Some of " + join(names_of(routes()), ", "))
        ->delimiter(',')
        ->type_name("NAME");
    app->add_option("--kernel", kernels_,
                    "Test a function against the operator that it should equal")
        ->type_name("MODULE:FUNCTION=OPERATOR");
    app->add_option("--backend", backends_,
                    "Test this backend of torch.compile: a name, or module:function")
        ->type_name("NAME");
  }

  void add_fuzz() {
    CampaignSettings& settings = options_.campaign;
    settings.jobs = available_cores();
    CLI::App* app = add("fuzz", "Run a campaign", fuzz,
                        "fuzz --time 8h --python ~/nightly/bin/python --markdown night.md");
    CLI::Option* time = add_time(app, "How long, such as 45s, 10m or 8h (default: 10m)");
    add_count(app, "--cases", settings.cases, kLargestCount, "Run this many programs instead")
        ->excludes(time);
    add_count(app, "--jobs", settings.jobs, 1024, "Programs at a time (default: one a core)");
    add_selection(app);
    app->add_option("--model", settings.model,
                    "Fuzz your own model. The function returns (module, args[, kwargs])")
        ->type_name("FILE.py:FUNCTION");
    app->add_option("--focus", settings.focus, "Put one of these operators in every program")
        ->delimiter(',')
        ->type_name("OPERATOR");
    app->add_option(
           "--base", settings.base,
           "Aim at what the target changes in this Python, and report only what passes there")
        ->type_name("PATH");
    app->add_option("--reduce-share", settings.reduce_share,
                    "The greatest share of the work that goes to reduction (default: 0.5)")
        ->check(CLI::Range(0.0, 1.0).description(""));
    add_count(app, "--timeout", settings.timeout_seconds, kLargestCount,
              "Seconds after which one run counts as a hang (default: 120)");
    add_count(app, "--memory", settings.memory_mib, kLargestCount,
              "MiB above which one run counts as a blow-up (default: 4096)");
    add_count(app, "--cache", settings.cache_mib, kLargestCount,
              "MiB for compile caches, and at least 700 a job (default: 2048)");
    app->add_flag("--no-replay", no_replay_, "Do not run the stored reproducers first");
    app->add_flag("--no-feedback", no_feedback_,
                  "Run programs as drawn, to measure what feedback is worth");
    add_outcome(app);
    app->add_option("--dask", options_.cluster.address, "Run on the workers of this Dask scheduler")
        ->type_name("ADDRESS");
    app->add_option_function<std::string>(
           "--round",
           [this](const std::string& text) {
             options_.cluster.round_seconds = parse_duration(text);
           },
           "With --dask, the time between merges (default: 10m)")
        ->type_name("TIME");
  }

  void add_bisect() {
    CLI::App* app = add("bisect", "Find the releases that have a finding's or a script's bug",
                        bisect, "bisect 32f3 --targets 2.8.0,2.12.1,~/nightly/bin/python");
    app->add_option("file_or_id", options_.id, "A script as for check, or a finding's id")
        ->required();
    app->add_option("--targets", options_.words,
                    "Versions or interpreters, the oldest first (default: the releases)")
        ->delimiter(',')
        ->type_name("TARGET");
    add_script_options(app);
    app->add_flag("--no-store", options_.script.no_store, "Do not store a script's discrepancy");
  }

  void add_retest() {
    CLI::App* app = add("retest", "Run the stored reproducers, and update each status", retest,
                        "retest --python ~/nightly/bin/python");
    app->add_option("ids", options_.words, "Only these findings");
    add_outcome(app);
  }

  void add_triage() {
    CLI::App* app =
        add_id(add("triage", "Record what you make of a finding", triage,
                   "triage 32f3 reported --url https://github.com/pytorch/pytorch/issues/198102"));
    TriageChange& change = options_.change;
    app->add_option("decision,--decision", change.decision,
                    "One of " + join({kDecisions.begin(), kDecisions.end()}, ", "));
    app->add_option("--note", change.note, "Any text");
    app->add_option("--url", change.url, "The upstream issue");
    app->add_option("--duplicate-of", change.duplicate_of, "Another finding with the same cause")
        ->type_name("ID");
    app->add_option("--split", change.split, "Take out a case that has another cause")
        ->type_name("CASE");
    app->add_flag("--undo", options_.undoes, "Take back the latest change");
  }

  void add_dashboard() {
    CLI::App* app = add("dashboard", "Browse and triage in a web browser", serve_dashboard,
                        "dashboard --port 8080");
    dashboard::Listener& listener = options_.listener;
    app->add_option("--port", listener.port, "0 for any free one (default: 7438)")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    app->add_option("--host", listener.host,
                    "The address; any but loopback needs a token (default: 127.0.0.1)");
    app->add_option("--token", listener.token, "The secret that every request must carry")
        ->envname("TORCHRIFT_TOKEN");
    app->add_option("--export", options_.output, "Write a static copy instead")->type_name("DIR");
    add_suppressions(app);
  }

  void add_script_options(CLI::App* app) {
    add_count(app, "--timeout", options_.script.timeout_seconds, kLargestCount,
              "Seconds for one run of a script (default: 300)");
    add_count(app, "--memory", options_.campaign.memory_mib, kLargestCount,
              "MiB for one run of a script (default: 4096)");
    add_sandbox(app);
    app->footer(
        "Arguments after -- go to the script. --device cpu moves CUDA code to the CPU.\n\n" +
        app->get_footer());
  }

  void add_check() {
    CLI::App* app = add("check", "Say whether a script shows a bug in PyTorch or Pyro", check,
                        "check report.py -- --steps 3");
    app->add_option("file", options_.id, "A script, Markdown or a notebook; - for standard input")
        ->required();
    add_script_options(app);
    app->add_flag("--no-store", options_.script.no_store, "Do not store a discrepancy");
  }

  void add_reduce() {
    CLI::App* app = add("reduce", "Reduce a script or a finding; with neither, the pending cases",
                        reduce, "reduce report.py -o small.py");
    app->add_option("file_or_id", options_.id, "A script as for check, or a finding's id");
    add_time(app, "Stop after this long, with the best so far");
    app->add_option("-o,--output", options_.output, "Write the script here")->type_name("FILE");
    app->add_option("--test", options_.script.test,
                    "Keep this shell command exiting with 0; $1 is the script")
        ->type_name("COMMAND");
    add_count(app, "--jobs", options_.campaign.jobs, 1024,
              "Queries at a time (default: one a core)");
    add_script_options(app);
  }

  void add_generate() {
    CLI::App* app = add("generate", "Write stand-alone scripts that check themselves", generate,
                        "generate --count 100 -o scripts");
    app->add_flag("--requests", options_.records_requests,
                  "Also write them as requests, with the worker that replays them");
    add_count(app, "--count", options_.count, kLargestCount, "How many")->required();
    add_selection(app);
    app->add_option("-o,--output", options_.output, "The folder for them")
        ->type_name("DIR")
        ->required();
  }

  void complete_options() {
    CampaignSettings& settings = options_.campaign;
    if (!options_.script.arguments.empty() && command_ != check && command_ != reduce &&
        command_ != bisect)
      throw UserError("only check, reduce and bisect take arguments after --");
    options_.script.moves_to_cpu = device_ == "cpu";
    settings.uses_cuda = device_ == "cuda";
    settings.is_sandboxed = !no_sandbox_;
    settings.replays = !no_replay_;
    settings.uses_feedback = !no_feedback_;
    if (settings.uses_cuda && (command_ == check || command_ == retest))
      throw UserError("scripts run in a sandbox that has no GPU; leave out --device cuda");
    if (!options_.cluster.address.empty() && settings.is_counted())
      throw UserError("--dask needs --time, not --cases");
    if (!options_.cluster.address.empty() && !settings.base.empty())
      throw UserError("--base runs on one machine; leave out --dask");
    require_writable(options_.markdown);
    require_writable(options_.junit);
    if (command_ == fuzz && settings.seconds == 0 && settings.cases == 0)
      settings.seconds = kDefaultSeconds;
    settings.seed = seed_ ? *seed_ : std::random_device()();
    complete_selection();
    if (release_) settings.python = python_of_release(*release_);
  }

  void complete_focus() {
    CampaignSettings& settings = options_.campaign;
    if (settings.focus.empty()) return;
    for (std::string& name : settings.focus) name = operator_called(name);
    std::erase_if(settings.families, [](const std::string& name) {
      const std::set<Part> parts = family_named(name).sample()->parts();
      return std::ranges::count(parts, "operator", &Part::kind) == 0;
    });
    if (settings.families.empty())
      throw UserError("--focus needs a family of operators: tensor, alias, module or fx");
  }

  void complete_selection() {
    CampaignSettings& settings = options_.campaign;
    const auto stays_on_cpu = [&](const std::string& name) {
      Rng rng(0);
      const Family& family = family_named(name);
      return settings.uses_cuda && family.sample()->on_cuda(rng) == nullptr;
    };
    if (!settings.model.empty()) {
      settings.model = network::located(settings.model);
      if (std::ranges::count(settings.families, network::kFamily) < std::ssize(settings.families))
        throw UserError("--model runs only your model; leave out --family");
      settings.families = {network::kFamily};
    }
    for (const std::string& name : settings.families) {
      if (stays_on_cpu(name))
        throw UserError(fmt::format("the family {} runs only on the CPU", name));
    }
    if (settings.families.empty()) settings.families = usual_families();
    complete_focus();
    std::erase_if(settings.families, stays_on_cpu);
    for (const std::string& backend : backends_)
      settings.routes.push_back(std::string(kBackendPrefix) + backend);
    for (const std::string& kernel : kernels_)
      settings.routes.push_back(std::string(kKernelPrefix) + kernel);
    if (settings.routes.empty()) settings.routes = names_of(routes());
    for (const std::string& name : settings.routes) route_named(name);
  }

  CLI::App app_{"Fuzzes PyTorch's compiler stack against eager, and reduces what differs.",
                "torchrift"};
  Options options_;
  std::optional<int64_t> seed_;
  std::optional<std::string> device_;
  std::optional<std::string> release_;
  std::optional<std::string> configuration_;
  std::vector<std::string> backends_;
  std::vector<std::string> kernels_;
  std::string shell_;
  bool no_sandbox_ = false;
  bool no_replay_ = false;
  bool no_feedback_ = false;
  Command command_ = nullptr;
};

}  // namespace

int run_command_line(int argc, char** argv) { return CommandLine().run(argc, argv); }

}  // namespace torchrift::cli
