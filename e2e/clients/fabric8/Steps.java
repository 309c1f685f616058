import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;

/** Prints a line for each thing that it sees. `apply` follows server-side applies with an informer; `reach` goes into a pod. */
public class Steps {
  public static void main(String[] arguments) {
    try {
      var client = new KubernetesClientBuilder().build();
      if (arguments[0].equals("apply")) {
        apply(client, arguments[1]);
      } else {
        reach(client, arguments[1]);
      }
      System.exit(0);
    } catch (Exception error) {
      // The client's threads would keep the process alive.
      error.printStackTrace();
      System.exit(1);
    }
  }

  static void apply(KubernetesClient client, String name) throws InterruptedException {
    var maps = client.configMaps().inNamespace("default");
    var seen = new LinkedBlockingQueue<String>();
    maps.resource(map(name, Map.of("a", "1", "b", "1"))).fieldManager("first").serverSideApply();
    maps.withLabel("client", name).inform(new ResourceEventHandler<ConfigMap>() {
      public void onAdd(ConfigMap map) {
        seen.add(line("add", map));
      }

      public void onUpdate(ConfigMap old, ConfigMap map) {
        seen.add(line("update", map));
      }

      public void onDelete(ConfigMap map, boolean stateUnknown) {
        seen.add(line("delete", map));
      }
    });
    System.out.println(seen.take());
    maps.resource(map(name, Map.of("a", "2"))).fieldManager("first").serverSideApply();
    System.out.println(seen.take());
    var second = maps.resource(map(name, Map.of("a", "3"))).fieldManager("second");
    try {
      second.serverSideApply();
    } catch (KubernetesClientException error) {
      System.out.println("refused " + error.getCode());
    }
    second.forceConflicts().serverSideApply();
    System.out.println(seen.take());
    maps.withName(name).delete();
    System.out.println(seen.take());
  }

  static void reach(KubernetesClient client, String name) throws Exception {
    var pod = client.pods().inNamespace("default").withName(name);
    var output = new ByteArrayOutputStream();
    var command = pod.redirectingInput().writingOutput(output).exec("shout");
    command.getInput().write("typed\n".getBytes());
    command.getInput().flush();
    var outcome = command.exitCode().get() == 0 ? "Success" : "Failure";
    System.out.println("exec " + output.toString().trim() + " " + outcome);

    var port = pod.portForward(80, InetAddress.getByName("127.0.0.1"), 0).getLocalPort();
    var page = URI.create("http://127.0.0.1:" + port + "/page").toURL().openStream();
    System.out.println("forward " + new String(page.readAllBytes()));
  }

  static ConfigMap map(String name, Map<String, String> data) {
    return new ConfigMapBuilder()
        .withNewMetadata().withName(name).addToLabels("client", name).endMetadata()
        .withData(data)
        .build();
  }

  static String line(String verb, ConfigMap map) {
    return verb + " " + map.getData().toString().replaceAll("[{} ]", "");
  }
}
