"""A heap that is mostly framework: embedded Tomcat under load."""
from pathlib import Path

import pytest

from scenes import QUICK_START, suspects_of
from support import FIXTURES

TOMCAT = "/usr/share/java/tomcat10-embed-core.jar"
pytestmark = pytest.mark.skipif(not Path(TOMCAT).exists(), reason="needs libtomcat10-embed-java")


def load(jdk, mode, folder):
    classes = jdk.compile(FIXTURES / "programs" / "TomcatLoad.java", classpath=TOMCAT)
    dumps = [folder / "early.hprof", folder / "late.hprof"]
    jdk.java(*QUICK_START, "-Xmx256m", "-cp", f"{TOMCAT}:{classes}", "TomcatLoad", mode, 2400, *dumps)
    return dumps


def test_a_healthy_tomcat_has_no_suspect(jdk, tmp_path):
    early, late = load(jdk, "healthy", tmp_path)
    assert suspects_of(late) == [] and suspects_of(early, late) == []


@pytest.mark.parametrize("mode, pattern, owner", [
    ("static", "static-collection", "TomcatLoad$ShopServlet.AUDIT"),
    ("instance", "instance-collection", "TomcatLoad$ShopServlet.visits"),
    ("thread-local", "thread-local", "TomcatLoad$ShopServlet.TRAIL"),
    # The manager's maxActive equals the count, but is a high-water mark and no limit.
    ("session", "instance-collection", "org.apache.catalina.session.ManagerBase.sessions"),
])
def test_a_leak_in_a_servlet_names_the_servlets_code(jdk, tmp_path, mode, pattern, owner):
    early, late = load(jdk, mode, tmp_path)
    for dumps in [late], [early, late]:
        (suspect,) = suspects_of(*dumps)
        assert (suspect["pattern"], suspect["owner"]) == (pattern, owner)
        assert "TomcatLoad$Visit" in suspect["what"]
