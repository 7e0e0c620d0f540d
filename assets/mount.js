// Starts a module inside a Streamlit component, and stops it when the page is left.

const styled = new Map(), running = new WeakMap();

function stylesheet(name) {
  if (!styled.has(name)) {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL(name, import.meta.url) });
    styled.set(name, new Promise((done) => (link.onload = link.onerror = done)));
    document.head.append(link);
  }
  return styled.get(name);
}

export async function mount(parent, data) {
  const [module] = await Promise.all([import(`./${data.module}.js`), stylesheet("controls.css"), stylesheet(`${data.module}.css`)]);
  const element = Object.assign(document.createElement("div"), { className: `sift ${data.module}${data.readOnly ? " read-only" : ""}` });
  const stop = new AbortController();
  // When the theme changes Streamlit mounts again without unmounting, and two copies would each act on every key.
  running.get(parent)?.abort();
  running.set(parent, stop);
  stop.signal.addEventListener("abort", () => element.remove());
  parent.append(element);
  module.start(element, data, stop.signal);
  return () => stop.abort();
}
