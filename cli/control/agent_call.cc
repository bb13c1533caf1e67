#include "cli/control/agent_call.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/control/agent_options.h"
#include "cli/control/attach.h"
#include "cli/control/held_signals.h"
#include "cli/control/scratch_folder.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

// From the current errno.
absl::Status TmpFailure(const JvmProcess& jvm) {
  const absl::Status failure = ErrnoError("write", "its /tmp");
  RETURN_IF_ERROR(jvm.CheckRunning());
  return jvm.Error(absl::StrCat(failure.message(), "; attach needs that, so give it a writable ",
                                "/tmp, or restart it under `spanprof run`"));
}

// The reply file is new, private and the JVM's owner's, and is read through its descriptor. The
// error is NotFound if the JVM could not load `library`.
absl::StatusOr<AgentAnswer> CallLibrary(const JvmProcess& jvm, std::string_view library,
                                        std::string_view command) {
  const ActingAs owner(jvm.identity());
  std::string reached = jvm.Reach("/tmp/.spanprof-reply-XXXXXX");
  const FileDescriptor file(mkostemp(reached.data(), O_CLOEXEC));
  if (!file.valid()) return TmpFailure(jvm);
  const std::string path = "/tmp" + reached.substr(reached.rfind('/'));
  const auto load = LoadAgent(jvm, library, absl::StrCat(command, ",reply=", path));
  // While the JVM may yet open the name, it must not become free for another user to take.
  if (!absl::IsDeadlineExceeded(load.status())) unlink(reached.c_str());
  RETURN_IF_ERROR(load.status());
  if (absl::StrContains(load->complaint, "EnableDynamicAgentLoading")) {
    return jvm.Error(
        "has dynamic agent loading disabled; restart it with -XX:+EnableDynamicAgentLoading, or "
        "under `spanprof run`");
  }
  const std::optional<int> code = load->agent_code;
  if (!code) {
    return absl::NotFoundError(
        absl::StrCat("the JVM could not load ", library, ": ",
                     load->complaint.empty() ? "it gave no reason" : load->complaint));
  }
  std::string text;
  if (!ReadBounded(file.get(), text)) return ErrnoError("read", path);
  return AgentAnswer{.accepted = *code == 0, .reply = ParseAgentReply(text)};
}

// The error is NotFound if another place may do better.
absl::StatusOr<AgentAnswer> CallCopy(const JvmProcess& jvm, const FileDescriptor& library,
                                     std::string_view place, std::string_view command) {
  const HeldSignals until_the_copy_is_removed;
  absl::StatusOr<ScratchFolder> folder = ScratchFolder::Create(jvm, place, kAgentName);
  if (!folder.ok()) return absl::NotFoundError(folder.status().message());
  absl::StatusOr<AgentAnswer> answer = absl::NotFoundError(absl::StrCat(place, " is noexec"));
  if (!folder->IsNoexec()) {
    const absl::Status written = folder->WriteFile(library);
    answer = written.ok() ? CallLibrary(jvm, folder->file(), command)
                          : absl::NotFoundError(written.message());
  }
  if (absl::IsDeadlineExceeded(answer.status())) folder->Abandon();
  folder->RemoveFile();
  return answer;
}

}  // namespace

absl::StatusOr<AgentAnswer> CallAgent(const JvmProcess& jvm, std::string_view command) {
  // The dynamic linker matches a bare name with the soname of what is loaded. That reaches the copy
  // in use wherever it came from, even if its file has since been replaced or removed.
  return CallLibrary(jvm, kAgentName, command);
}

absl::StatusOr<AgentAnswer> LoadAndCallAgent(const JvmProcess& jvm, std::string_view command) {
  ASSIGN_OR_RETURN(const std::string library, FindAgentLibrary(jvm.libc()));
  if (jvm.Shares(library)) {
    absl::StatusOr<AgentAnswer> answer = CallLibrary(jvm, library, command);
    if (!absl::IsNotFound(answer.status())) return answer;
  }
  // Then no place for a copy would help.
  if (access(jvm.Reach("/tmp/").c_str(), W_OK) != 0 && errno == EROFS) return TmpFailure(jvm);
  const FileDescriptor content(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  if (!content.valid()) return ErrnoError("read", library);
  std::vector<std::string> reasons;
  for (const std::string_view place : kScratchPlaces) {
    absl::StatusOr<AgentAnswer> answer = CallCopy(jvm, content, place, command);
    if (!absl::IsNotFound(answer.status())) return answer;
    reasons.emplace_back(answer.status().message());
  }
  return jvm.Error(absl::StrCat("can load neither ", library, " nor a copy (",
                                absl::StrJoin(reasons, "; "), "); make one of these places ",
                                "usable, or mount the agent for it under the same path"));
}

}  // namespace spanprof
