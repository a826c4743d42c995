// Makes tables sort by a click on a heading, and the rows of a tree fold.
(function () {
  "use strict";
  const OPEN_LEVELS = 2;
  const depthOf = (row) => Number(row.style.getPropertyValue("--depth"));

  function treeOf(rows) {
    const ancestors = [{ children: [] }];
    for (const row of rows) {
      const node = { row, children: [], isOpen: depthOf(row) < OPEN_LEVELS - 1 || rows.length < 25 };
      ancestors.length = Math.min(ancestors.length, depthOf(row) + 1);
      ancestors[ancestors.length - 1].children.push(node);
      ancestors.push(node);
    }
    return ancestors[0];
  }

  function compareCells(a, b) {
    if (!("sort" in a.dataset || "sort" in b.dataset)) return a.textContent.localeCompare(b.textContent);
    return Number(a.dataset.sort ?? -Infinity) - Number(b.dataset.sort ?? -Infinity);
  }

  function enliven(table) {
    const body = table.tBodies[0];
    const root = treeOf([...body.rows]);

    function layOut(parent, isShown, order) {
      if (order) parent.children.sort(order);
      for (const node of parent.children) {
        node.row.hidden = !isShown;
        if (node.children.length) node.row.setAttribute("aria-expanded", node.isOpen);
        if (node.children.length) node.row.onclick = () => toggle(node);
        if (order) body.appendChild(node.row);
        layOut(node, isShown && node.isOpen, order);
      }
    }

    function toggle(node) {
      node.isOpen = !node.isOpen;
      layOut(root, true);
    }

    const headings = [...table.tHead.rows[0].cells];
    headings.forEach((heading, column) => {
      heading.tabIndex = 0;
      heading.onkeydown = (event) => event.key === "Enter" && heading.click();
      heading.onclick = () => {
        const before = heading.getAttribute("aria-sort");
        const falls = before ? before === "ascending" : heading.classList.contains("number");
        headings.forEach((other) => other.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", falls ? "descending" : "ascending");
        layOut(root, true, (a, b) => (falls ? -1 : 1) * compareCells(a.row.cells[column], b.row.cells[column]));
      };
    });
    table.classList.toggle("tree", root.children.length < body.rows.length);
    layOut(root, true);
  }

  document.querySelectorAll("table").forEach(enliven);
  addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
})();
