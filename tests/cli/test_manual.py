"""The man page and the completion scripts, with the programs that read them."""
import re
import subprocess

from support import GCSIFT, ROOT, command_names

BUILD = GCSIFT.parent


def test_the_man_page_formats_cleanly_and_has_every_command():
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "gcsift.1"], capture_output=True,
                          text=True, check=True)
    assert done.stderr == ""
    assert [name for name in command_names() if f"gcsift {name} " not in done.stdout] == []


def bash_completes(*words):
    script = 'source "$0"; COMP_WORDS=(gcsift "$@"); COMP_CWORD=$#; _gcsift; echo "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-c", script, BUILD / "bash" / "gcsift", *words], text=True).split()


def test_bash_completes_commands_options_and_values():
    assert bash_completes("rep") == ["replay", "report"]
    assert bash_completes("leaks", "--me") == ["--memory"]
    assert bash_completes("check", "--format", "ju") == ["junit"]
    assert bash_completes("report", "gc") == []


def test_zsh_completes_commands_options_and_values(tmp_path):
    script = r"""
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D; gcsift() { print got \$@ \$((6*7)) }"
        zpty -w shell $'gcsift hist\t--form\tjs\t'
        zpty -r shell line '*got * 42*'
        print -r -- $line
    """
    screen = subprocess.check_output(["zsh", "-fc", script, "-", BUILD / "zsh"], cwd=tmp_path, text=True, timeout=60)
    assert "got histogram --format=json" in screen


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {page.name for page in pages[1:]} <= {link.removeprefix("docs/") for page, link in links if page == pages[0]}
