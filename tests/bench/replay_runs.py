"""Real programs, each run under several sets of flags, so that one run can be predicted from another."""
import functools
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS, cached
from support import JDKS, Jdk, Word

TOMCAT_JAR = Path("/usr/share/java/tomcat10-embed-core.jar")
# The first compiler alone: what the second removes by escape analysis differs from run to run.
STEADY = ["-XX:TieredStopAtLevel=1"]


@dataclass(frozen=True)
class Setting:
    name: str
    collector: str
    initial_mb: int
    max_mb: int
    young_mb: int = 0
    load: float = 1
    pause_goal_ms: int = 0

    @property
    def flags(self) -> list[str]:
        young = [f"-Xmn{self.young_mb}m"] if self.young_mb else []
        if self.pause_goal_ms:
            return ["-XX:+UseG1GC", f"-XX:MaxRAM={2 * self.max_mb}m", "-XX:MaxRAMPercentage=50",
                    f"-XX:MaxGCPauseMillis={self.pause_goal_ms}"]
        return [f"-XX:+Use{self.collector}GC", f"-Xms{self.initial_mb}m", f"-Xmx{self.max_mb}m", *young]

    @property
    def grows(self) -> bool:
        return self.initial_mb < self.max_mb


SETTINGS = [
    Setting("g1", "G1", 384, 384),
    Setting("g1-large", "G1", 768, 768),
    Setting("g1-young", "G1", 384, 384, 48),
    Setting("g1-growing", "G1", 16, 384),
    Setting("serial", "Serial", 384, 384),
    Setting("serial-young", "Serial", 384, 384, 48),
    Setting("serial-growing", "Serial", 16, 384),
    Setting("parallel", "Parallel", 384, 384),
    Setting("parallel-young", "Parallel", 384, 384, 48),
    Setting("parallel-growing", "Parallel", 16, 384),
]
# As in a container: G1 sizes itself from a share of the memory and a pause goal.
SERVICES = [Setting(f"service-{max_mb}m-{goal_ms}ms", "G1", 0, max_mb, pause_goal_ms=goal_ms)
            for max_mb, goal_ms in [(256, 200), (512, 200), (1024, 200), (512, 20), (512, 50)]]


@dataclass(frozen=True)
class Program:
    name: str
    jdk: Jdk

    def words(self, scratch: Path, load: float) -> list[Word]:
        if self.name == "javac":
            sources = xml_sources(self.jdk)
            listing = scratch / "files"
            listing.write_text("\n".join(map(str, sorted(sources.glob("*/**/*.java")))))
            return ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-nowarn", "-proc:none", "--patch-module",
                    f"java.xml={sources}", "-d", scratch, f"@{listing}"]
        if self.name == "tomcat":
            classes = self.jdk.compile(PROGRAMS / "TomcatLoad.java", classpath=str(TOMCAT_JAR))
            return ["-cp", f"{classes}:{TOMCAT_JAR}", "TomcatLoad", "session", 12000]
        seconds = 1500 if self.name == "service" else 300
        return ["-cp", self.jdk.compile(PROGRAMS / "Traffic.java"), "Traffic", seconds, str(load)]

    def log(self, setting: Setting) -> Path:
        def make(log: Path) -> None:
            with tempfile.TemporaryDirectory() as scratch:
                self.jdk.java(*STEADY, *setting.flags, *self.jdk.log_flags(log, ages=True),
                              *self.words(Path(scratch), setting.load))
        load = "" if setting.load == 1 else f"-{setting.load:g}x"
        return cached(f"replay-{self.name}-{setting.name}{load}.log", make)


@functools.cache
def xml_sources(jdk: Jdk) -> Path:
    def extract(folder: Path) -> None:
        with zipfile.ZipFile(jdk.home / "lib" / "src.zip") as archive:
            archive.extractall(folder, [name for name in archive.namelist() if name.startswith("java.xml/")])
    return cached(f"sources-{jdk.version}", extract) / "java.xml"


def find_programs() -> list[Program]:
    """javac needs a JDK that comes with its sources, and Tomcat its Debian package."""
    with_sources = [jdk for jdk in JDKS if (jdk.home / "lib" / "src.zip").exists()]
    programs = [Program("javac", jdk) for jdk in with_sources if jdk.version >= 17][:1]
    if TOMCAT_JAR.exists():
        programs.append(Program("tomcat", JDKS[0]))
    return programs
