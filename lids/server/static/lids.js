// Two shortcuts. Every page works without them.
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
