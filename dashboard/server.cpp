#include "dashboard/server.h"

#include <fmt/format.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "dashboard/api.h"
#include "dashboard/assets.h"
#include "dashboard/guard.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::dashboard {
namespace {

using httplib::Request;
using httplib::Response;

constexpr size_t kLargestBody = size_t{1} << 18;
constexpr size_t kShortestToken = 12;
constexpr int kDeepestBody = 4;
constexpr size_t kLongestPostPath = 100;
constexpr std::string_view kApi = "/api/";
constexpr std::string_view kBearer = "Bearer ";

void answer(Response& response, int status, const Json& value) {
  response.status = status;
  response.set_content(dump(value), "application/json");
}

/// A browser sends a host's cookies to all its ports, so each dashboard has its own name.
std::string cookie_for(const Request& request) {
  const std::string host = request.get_header_value("Host");
  return fmt::format("torchrift_token_{:x}=", stable_hash(host));
}

std::string token_in(const Request& request) {
  if (request.has_param("token")) return request.get_param_value("token");
  const std::string authorization = request.get_header_value("Authorization");
  if (authorization.starts_with(kBearer)) return authorization.substr(kBearer.size());
  const std::string cookies = request.get_header_value("Cookie");
  const std::string cookie = cookie_for(request);
  const size_t name = cookies.find(cookie);
  if (name == std::string::npos) return "";
  const size_t start = name + cookie.size();
  return cookies.substr(start, cookies.find(';', start) - start);
}

Json body_of(const Request& request) {
  // A form on another site cannot send this type.
  if (!request.get_header_value("Content-Type").starts_with("application/json"))
    throw Refusal(415, "the body must be application/json");
  try {
    return Json::parse(request.body, [](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepestBody) throw UserError("the body is nested too deeply");
      return true;
    });
  } catch (const Json::exception& error) {
    throw UserError(fmt::format("the body is not JSON: {}", error.what()));
  }
}

class Site {
 public:
  Site(const Source& source, const Listener& listener) : source_(source), listener_(listener) {}

  void operator()(const Request& request, Response& response) const {
    try {
      admit(
          {request.get_header_value("Host"), request.get_header_value("Origin"), token_in(request)},
          listener_.token);
      if (request.path.starts_with(kApi)) {
        answer(response, 200, call(request));
      } else {
        send_asset(request, response);
      }
    } catch (const Refusal& refusal) {
      answer(response, refusal.status, {{"error", refusal.what()}});
    } catch (const UserError& error) {
      answer(response, 400, {{"error", error.what()}});
    } catch (const std::exception& error) {
      answer(response, 500, {{"error", fmt::format("the database failed: {}", error.what())}});
    }
  }

 private:
  [[nodiscard]] Json call(const Request& request) const {
    Store store(source_.database, Store::Mode::MustExist);
    const std::string path = request.path.substr(kApi.size());
    if (request.method == "POST") return post(store, path, body_of(request));
    Parameters parameters(request.params.begin(), request.params.end());
    parameters.erase("token");
    return get(store, source_, path, parameters);
  }

  void send_asset(const Request& request, Response& response) const {
    if (request.method == "POST") throw Refusal(405, "only the API takes a POST");
    if (request.has_param("token") && !listener_.token.empty()) {
      // Out of the address bar, and so out of links that people pass on.
      response.set_header("Set-Cookie", fmt::format("{}{}; HttpOnly; SameSite=Lax; Path=/",
                                                    cookie_for(request), listener_.token));
      response.set_redirect("/");
      return;
    }
    const std::string name = request.path == "/" ? "index.html" : request.path.substr(1);
    const auto asset = std::ranges::find(assets(), name, &Asset::name);
    if (asset == assets().end()) throw Refusal(404, "there is no such page");
    response.set_content(std::string(asset->content), std::string(asset->type));
  }

  const Source& source_;
  const Listener& listener_;
};

void require_token(const Listener& listener) {
  const std::string& token = listener.token;
  if (token.empty() && !is_loopback(listener.host)) {
    throw UserError(
        fmt::format("{} is not loopback, so it needs --token or TORCHRIFT_TOKEN", listener.host));
  }
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (!token.empty() && (token.size() < kShortestToken || !std::ranges::all_of(token, is_plain)))
    throw UserError(
        fmt::format("the token must be {} or more letters, digits, - and _", kShortestToken));
}

int bind(httplib::Server& server, const Listener& listener) {
  // The default, SO_REUSEPORT, would share a busy port in silence.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  errno = 0;
  if (listener.port == 0) {
    if (const int port = server.bind_to_any_port(listener.host); port > 0) return port;
  } else if (server.bind_to_port(listener.host, listener.port)) {
    return listener.port;
  }
  throw UserError(fmt::format("cannot listen on {} port {}: {}", listener.host, listener.port,
                              errno == EADDRINUSE
                                  ? "it is in use; choose another with --port"
                                  : "the address is not this machine's, or not allowed"));
}

}  // namespace

void serve(const Source& source, const Listener& listener, const std::function<bool()>& should_stop,
           const std::function<void(const std::string& url)>& on_listening) {
  require_token(listener);
  httplib::Server server;
  const int port = bind(server, listener);
  // Held open, or each request would be the last to close the database and rewrite its log.
  const Store store(source.database, std::filesystem::exists(source.database)
                                         ? Store::Mode::MustExist
                                         : Store::Mode::CreateIfMissing);
  server.set_payload_max_length(kLargestBody);
  server.set_keep_alive_timeout(1);
  server.set_tcp_nodelay(true);
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
  const Site site(source, listener);
  // Not a pattern, whose matcher would recurse on a long path.
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    if (request.method == "POST" && request.path.size() < kLongestPostPath)
      return httplib::Server::HandlerResponse::Unhandled;  // its body is yet to be read
    if (request.method == "GET" || request.method == "HEAD") {
      site(request, response);
    } else {
      answer(response, 405, {{"error", "only GET, and POST to /api/triage and /api/undo"}});
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post(".*", site);
  server.set_error_handler([](const Request&, Response& response) {
    if (response.body.empty())
      answer(response, response.status, {{"error", httplib::status_message(response.status)}});
  });

  const std::jthread listening([&] { server.listen_after_bind(); });
  const std::shared_ptr<void> stopper(nullptr, [&](void*) { server.stop(); });
  server.wait_until_ready();
  const bool is_ipv6 = listener.host.find(':') != std::string::npos;
  on_listening(
      fmt::format("http://{}:{}/", is_ipv6 ? "[" + listener.host + "]" : listener.host, port));
  while (!should_stop()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace torchrift::dashboard
