// Prints a line for each thing that it sees. `apply` follows server-side applies with an informer; `reach` goes into a pod.
import { once } from "node:events";
import net from "node:net";
import { PassThrough, Readable } from "node:stream";
import * as k8s from "@kubernetes/client-node";

const config = new k8s.KubeConfig();
config.loadFromFile(process.env.KUBECONFIG);
const [task, name] = process.argv.slice(2);
const namespace = "default";

async function apply() {
  const core = config.makeApiClient(k8s.CoreV1Api);
  const objects = k8s.KubernetesObjectApi.makeApiClient(config);
  const head = { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace, labels: { client: name } } };
  const applyAs = (manager, data, force) =>
    objects.patch({ ...head, data }, undefined, undefined, manager, force, k8s.PatchStrategy.ServerSideApply);

  const labelSelector = `client=${name}`;
  const list = () => core.listNamespacedConfigMap({ namespace, labelSelector });
  const informer = k8s.makeInformer(config, `/api/v1/namespaces/${namespace}/configmaps`, list, labelSelector);
  const seen = new PassThrough({ objectMode: true });
  for (const verb of ["add", "update", "delete"]) {
    informer.on(verb, (map) => seen.write(`${verb} ${Object.entries(map.data).map((pair) => pair.join("="))}`));
  }
  const events = seen[Symbol.asyncIterator]();
  const report = async () => console.log((await events.next()).value);

  await applyAs("first", { a: "1", b: "1" });
  await informer.start();
  await report();
  await applyAs("first", { a: "2" });
  await report();
  await applyAs("second", { a: "3" }).catch((error) => console.log(`refused ${error.code}`));
  await applyAs("second", { a: "3" }, true);
  await report();
  await objects.delete(head);
  await report();
}

async function reach() {
  const output = new PassThrough();
  const status = await new Promise((resolve, reject) => {
    const input = Readable.from([Buffer.from("typed\n")]);
    new k8s.Exec(config).exec(namespace, name, "app", ["shout"], output, null, input, false, resolve).catch(reject);
  });
  console.log(`exec ${output.read().toString().trim()} ${status.status}`);

  const forward = new k8s.PortForward(config);
  const server = net.createServer((socket) => forward.portForward(namespace, name, [80], socket, null, socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const answer = await fetch(`http://127.0.0.1:${server.address().port}/page`);
  console.log(`forward ${await answer.text()}`);
}

await { apply, reach }[task]();
process.exit(0);
