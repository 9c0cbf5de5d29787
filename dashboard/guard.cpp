#include "dashboard/guard.h"

#include "dashboard/api.h"
#include "support/pattern.h"

namespace torchrift::dashboard {
namespace {

/// In a time that does not tell how much of it was right.
bool matches(const std::string& given, const std::string& secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

}  // namespace

bool is_loopback(const std::string& host) {
  static const Pattern kLoopback(R"(::1|((?i:localhost)|127(\.\d{1,3}){3}|\[::1\])(:\d+)?)");
  return kLoopback.match(host).has_value();
}

void admit(const Credentials& request, const std::string& token) {
  if (token.empty() && !is_loopback(request.host))
    throw Refusal(403, "the Host is not this machine's loopback");
  if (!request.origin.empty() && request.origin != "http://" + request.host &&
      request.origin != "https://" + request.host)
    throw Refusal(403, "the Origin is another site");
  if (!token.empty() && !matches(request.token, token))
    throw Refusal(401, "the token is missing or wrong; open /?token=TOKEN, or send it as a Bearer");
}

}  // namespace torchrift::dashboard
