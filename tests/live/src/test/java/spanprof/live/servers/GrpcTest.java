package spanprof.live.servers;

import static io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import spanprof.live.harness.Jdk;

/** A call is one request under its method's name, and not another one of HTTP/2. */
@Tag("slow")
@Isolated // Beside other tests, the client itself adds a tenth to the latency that it sees.
class GrpcTest extends NettyShopTest {
  private static final Route GRPC_PING = route("Ping");

  private static final MethodDescriptor.Marshaller<String> TEXT =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String text) {
          return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream bytes) {
          return new Scanner(bytes, UTF_8).nextLine();
        }
      };

  /** A target is a method and its message, as in "Order 10". A status is gRPC's, but OK is 200. */
  private record Client(ManagedChannel channel) implements Connection {
    Client(int port) {
      this(ManagedChannelBuilder.forAddress("127.0.0.1", port).usePlaintext().build());
    }

    @Override
    public Response get(String target) {
      String[] words = target.split(" ");
      try {
        return new Response(200, ClientCalls.blockingUnaryCall(call(words[0], UNARY), words[1]));
      } catch (StatusRuntimeException e) {
        return new Response(e.getStatus().getCode().value(), e.getMessage());
      }
    }

    /** Sends one message, and does not wait. */
    ClientCall<String, String> open(String method, MethodType type) {
      ClientCall<String, String> call = call(method, type);
      call.start(new ClientCall.Listener<>() {}, new Metadata());
      call.request(Integer.MAX_VALUE);
      call.sendMessage("1");
      if (type.clientSendsOneMessage()) {
        call.halfClose();
      }
      return call;
    }

    private ClientCall<String, String> call(String method, MethodType type) {
      return channel.newCall(MethodDescriptor.newBuilder(TEXT, TEXT)
                                 .setFullMethodName("shop.Shop/" + method)
                                 .setType(type)
                                 .build(),
          CallOptions.DEFAULT);
    }

    @Override
    public void close() {
      channel.shutdownNow();
    }
  }

  @Test
  void onNetty() throws Exception {
    check("grpc-netty", serveShop(Jdk.oldest(), 8, "grpc", "shop.GrpcShop", "io.grpc.netty"));
  }

  @Test
  void onShadedNetty() throws Exception {
    check("grpc-netty-shaded",
        serveShop(
            Jdk.newest(), 8, "grpc-shaded", "shop.GrpcShop", "io.grpc.netty.shaded.io.grpc.netty"));
  }

  private static void check(String name, Service service) throws Exception {
    try (service) {
      Connection.Opener opener = () -> new Client(service.port());
      // Until it is compiled, gRPC's client adds milliseconds of its own.
      try (Clients warming = new Clients(2, opener)) {
        warming.load(2000, List.of(GRPC_PING));
      }
      assertExplains(name, service, opener, GRPC_PING, route("Order"), route("Stock"));
      assertFollowsReplies(service, opener, route("Relay"), GRPC_PING);
      assertShapes(service);
    }
  }

  /** The streams are still open as the recording ends. */
  private static void assertShapes(Service service) throws Exception {
    Recorded recorded = service.startRecording("shapes");
    try (Client client = new Client(service.port())) {
      assertEquals(Status.Code.UNKNOWN.value(), client.get("Fail 1").status());
      assertEquals(Status.Code.UNIMPLEMENTED.value(), client.get("a8Xk29fJq0Zp 1").status());
      ClientCall<String, String> unanswered = client.open("Never", UNARY);
      client.open("Ticks", SERVER_STREAMING);
      client.open("Watch", SERVER_STREAMING);
      client.open("Chat", BIDI_STREAMING);
      client.get("Order 10");
      unanswered.cancel("gave up", null);
      client.get("Order 1");
      service.stopRecording();
    }
    assertEquals(Map.of("shop.Shop/Fail", 1L, "POST /shop.Shop/{id}", 1L, "shop.Shop/Never", 1L,
                     "shop.Shop/Ticks", 1L, "shop.Shop/Watch", 1L, "shop.Shop/Chat", 1L,
                     "shop.Shop/Order", 2L),
        recorded.counts());
    recorded.assertAllEnded();
    recorded.assertOmits("a8Xk29fJq0Zp");
  }

  private static Route route(String method) {
    return new Route(method + " #", "shop.Shop/" + method);
  }
}
