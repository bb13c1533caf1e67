#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "cli/control/agent_options.h"
#include "cli/control/folders.h"
#include "cli/control/parsers.h"
#include "tests/unit/catch.h"

namespace spanprof {
namespace {

using namespace std::string_literals;

std::string StatusWith(const std::string& caught) {
  return "Name:\tTgid: 1\nState:\tT (stopped)\nTgid:\t4242\nUid:\t1\t2\t3\t4\nGid:\t5\t6\t7\t8\n"
         "NSpid:\t4242\t90\t7\nSigCgt:\t" +
         caught + "\n";
}

TEST_CASE("no link leads out of another process's root") {
  namespace fs = std::filesystem;
  std::string name = fs::temp_directory_path() / "spanprof-root-XXXXXX";
  const fs::path top = mkdtemp(name.data());
  fs::create_directories(top / "etc/inner");
  fs::create_symlink("/etc", top / "etc/inner/absolute");
  fs::create_symlink("../../../../etc", top / "relative");
  fs::create_symlink("loop", top / "loop");
  const FileDescriptor root(open(top.c_str(), O_PATH | O_CLOEXEC));
  for (const char* path : {"/etc/inner/absolute", "relative/", "/../etc", "relative/inner/./.."}) {
    CHECK(fs::equivalent(Through(OpenFolderBelow(root, path, Links::kAll), ""), top / "etc"));
  }
  const bool opened = OpenFolderBelow(root, "loop", Links::kAll).valid();
  CHECK((!opened && errno == ELOOP));
  fs::remove_all(top);
}

TEST_CASE("a file written in the JVM's stead takes only the patterns that we can fill in") {
  CHECK(ExpandOutput("%%p-%p.jfr", 7).value() == "%p-7.jfr");
  CHECK(ExpandOutput("%t", 7).value().size() == "20240131-235959"s.size());
  for (const char* output : {"%n.jfr", "%{HOME}.jfr", "100%", "-"}) {
    CHECK_FALSE(ExpandOutput(output, 7).ok());
  }
}

TEST_CASE("a process's status gives effective ids and the innermost pid") {
  const ProcessStatus status = ParseProcessStatus(StatusWith("0000000000000004")).value();
  CHECK(status.name == "Tgid: 1");
  CHECK(status.state == 'T');
  CHECK(status.process == 4242);
  CHECK(status.inner_pid == 7);
  CHECK(status.uid == 2);
  CHECK(status.gid == 6);
  CHECK(status.catches_sigquit == true);
  CHECK(ParseProcessStatus(StatusWith("fffffffffffffffb")).value().catches_sigquit == false);
  CHECK_FALSE(ParseProcessStatus(StatusWith("")).value().catches_sigquit.has_value());
  CHECK_FALSE(ParseProcessStatus("Name:\tjava\nState:\tS (sleeping)\n"));
}

TEST_CASE("the start time is found after any name") {
  CHECK(ParseStartTicks("9 (a) b) S 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23") == 22U);
  CHECK_FALSE(ParseStartTicks(""));
}

TEST_CASE("only a running libjvm.so makes a HotSpot JVM") {
  const std::string code = "7f00-7f10 r-xp 00000000 fe:00 12   ";
  CHECK(ParseMappings(code + "/my jdk/libjvm.so (deleted)\n").hotspot);
  CHECK_FALSE(ParseMappings("7f00-7f10 r--p 00000000 fe:00 12   /jdk/libjvm.so\n").hotspot);
  CHECK_FALSE(ParseMappings(code + "/libjvm.so/editor\n").hotspot);
  CHECK_FALSE(ParseMappings(code + "/j/libjvm.so\n" + code + "/j/libj9vm29.so\n").hotspot);
  CHECK(ParseMappings(code + "/opt/libspanprof-1.so (deleted)\n").agent);
  CHECK_FALSE(ParseMappings(code + "/jdk/libjvm.so\n").agent);
  CHECK(ParseMappings(code + "/lib/ld-musl-aarch64.so.1\n").libc == Libc::kMusl);
  CHECK(ParseMappings(code + "/opt/musl-app/lib/libc.so.6\n").libc == Libc::kGlibc);
}

TEST_CASE("performance data tells whether a JVM has started and allows attach") {
  const std::string started = "\xca\xfe\xc0\xc0\1\2\0\1sun.rt.jvmCapabilities\0\0"s;
  CHECK(ParsePerfData(started + "10").started);
  CHECK_FALSE(ParsePerfData(started + "10").attach_disabled);
  CHECK(ParsePerfData(started + "01").attach_disabled);
  CHECK_FALSE(ParsePerfData(started).attach_disabled);
  CHECK_FALSE(ParsePerfData("\xca\xfe\xc0\xc0\1\2\0\0"s).started);
}

TEST_CASE("every JDK's answer to a load is understood") {
  CHECK(ParseLoadResult("0\n0\n").agent_code == 0);
  CHECK(ParseLoadResult("0\nreturn code: -1\n").agent_code == -1);
  for (const std::string status : {"0", "-1"}) {
    const LoadResult result = ParseLoadResult(status + "\na.so was not loaded.\nNo such file\n");
    CHECK_FALSE(result.agent_code);
    CHECK(result.complaint == "a.so was not loaded. No such file");
  }
  CHECK_FALSE(ParseLoadResult("0\n").agent_code);
}

TEST_CASE("the agent's reply is sorted by kind, and a file name may look like figures") {
  const AgentReply reply = ParseAgentReply(
      "spanprof: warning: w\nspanprof: error: e\n"
      "spanprof: wrote /a (1 samples, 2 spans).jfr (30 samples, 40 spans, 5 dropped)\n");
  CHECK(reply.warnings == std::vector{"w"s});
  CHECK(reply.error == "e");
  const RecordingSummary summary = ParseSummary(reply.notes.at(0), "wrote ").value();
  CHECK(summary.file == "/a (1 samples, 2 spans).jfr");
  CHECK(summary.samples == 30);
  CHECK(summary.spans == 40);
  CHECK_FALSE(ParseSummary("not recording", "recording to "));
}

TEST_CASE("the output is a pattern and its folder is not") {
  CHECK(FileOption(" a-%p.jfr ", "/100%p").value() == ",file=/100%%p/a-%p.jfr");
  CHECK(FileOption("/b.jfr", "/x,y").value() == ",file=/b.jfr");
  CHECK(Contains(FileOption("b.jfr", "/x,y").status().message(), "comma"));
  CHECK(HasPidPattern("%%%p"));
  CHECK_FALSE(HasPidPattern("%%p"));
}

TEST_CASE("further options are passed on, but for those that the command sets") {
  CHECK(ExtraOptions("1ms", " cputime,, LOG = a.log", "/5%").value() ==
        ",wall=10ms,lock=10ms,alloc=auto,auto,interval=1ms,cputime,log=/5%/a.log");
  CHECK(Contains(ExtraOptions("", "cputime, File =a.jfr", "/").status().message(), "-o"));
  CHECK(TraceOptions(std::vector<std::string>{"a.B.c", "a.B.d:1ms"}).value() ==
        ",trace=a.B.c,trace=a.B.d:1ms");
  CHECK(Contains(TraceOptions(std::vector<std::string>{"a.B.c,file=x"}).status().message(),
                 "--trace"));
  CHECK(Contains(ExtraOptions("2,5ms", "", "/").status().message(), "--interval"));
}

}  // namespace
}  // namespace spanprof
