// Two ways in which a widget loses its kernel without showing it.

/**
 * anywidget 0.11 rejects every message to a model whose module took over two seconds to load, as on a busy
 * machine. Route them to the handler of its base class instead, and request the missed state.
 * @param {any} model An ipywidgets model of an anywidget view.
 */
async function restoreConnection(model) {
  try {
    await model._handle_comm_msg?.({ content: { data: { method: "probe" } } });
  } catch {
    const base = Object.getPrototypeOf(Object.getPrototypeOf(model));
    model.comm?.on_msg(base._handle_comm_msg.bind(model));
    model.comm?.send({ method: "request_state" }, model.callbacks());
  }
}

/**
 * Keep every anywidget model below `model` connected, including those that are added later.
 * @param {any} model An ipywidgets model.
 * @param {WeakSet<object>} visited
 */
function restoreConnections(model, visited) {
  if (visited.has(model)) return;
  visited.add(model);
  if (model.get("_model_module") === "anywidget") restoreConnection(model);
  const watchChildren = () => {
    for (const child of model.get("children") ?? []) restoreConnections(child, visited);
  };
  model.on("change:children", watchChildren);
  watchChildren();
}

/**
 * ipywidgets marks a model as disconnected when its kernel restarts, but not when it is shut down or culled.
 * The mark makes style.css show the user what to do.
 * @param {any} model An ipywidgets model.
 */
function disconnectOnKernelShutdown(model) {
  const disposed = model.widget_manager.kernel?.disposed;
  const markDisconnected = () => {
    model.comm_live = false;
  };
  disposed?.connect(markDisconnected);
  model.once("destroy", () => disposed?.disconnect(markDisconnected));
}

/**
 * Keep the views below `root` connected while the kernel runs, and show when it has stopped.
 * @param {any} root The ipywidgets model of a widget.
 */
export function watchConnections(root) {
  restoreConnections(root, new WeakSet());
  disconnectOnKernelShutdown(root);
}
