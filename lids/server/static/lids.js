// Two shortcuts, the editor's line numbers, and a table's arrows. Every page works without them.
document.addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && hasModifier && event.target.id === "query") {
    event.target.form.requestSubmit();
  } else if (event.key === "/" && !hasModifier && !event.target.matches("input, textarea")) {
    event.preventDefault();
    document.getElementById("search").focus();
    document.getElementById("search").select();
  }
});

const query = document.getElementById("query");
if (query) {
  const numbers = document.getElementById("lines");
  const follow = () => (numbers.scrollTop = query.scrollTop);
  query.addEventListener("scroll", follow);
  query.addEventListener("input", () => {
    numbers.textContent = query.value.split("\n").map((_, at) => at + 1).join("\n");
    follow();
  });
  if (query.dataset.line) {
    const lines = query.value.split("\n").slice(0, query.dataset.line);
    const before = [...lines.pop()].slice(0, query.dataset.column - 1).join("");
    const at = [...lines, before].join("\n").length;
    query.focus();
    query.setSelectionRange(at, at + 1);
    query.scrollTop = (query.dataset.line - 5) * parseFloat(getComputedStyle(query).lineHeight);
  }
}

for (const box of document.querySelectorAll("[data-table]")) {
  const light = (isOn) => () => {
    box.ownerSVGElement.classList.toggle("lit", isOn);
    for (const arrow of document.querySelectorAll(".arrow")) {
      const ends = [arrow.dataset.from, arrow.dataset.to];
      arrow.classList.toggle("near", isOn && ends.includes(box.dataset.table));
    }
  };
  for (const start of ["mouseenter", "focus"]) box.addEventListener(start, light(true));
  for (const end of ["mouseleave", "blur"]) box.addEventListener(end, light(false));
}
