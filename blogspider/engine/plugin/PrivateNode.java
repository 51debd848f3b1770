// After a change, run `make plugin` and commit private-node.jar too: users have no Java compiler.
package blogspider;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.opensearch.Version;
import org.opensearch.cluster.node.DiscoveryNode;
import org.opensearch.common.network.NetworkService;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.util.PageCacheRecycler;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.indices.breaker.CircuitBreakerService;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.NetworkPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.rest.BytesRestResponse;
import org.opensearch.rest.RestChannel;
import org.opensearch.rest.RestHandler;
import org.opensearch.rest.RestRequest;
import org.opensearch.telemetry.tracing.Tracer;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.transport.TcpChannel;
import org.opensearch.transport.TcpServerChannel;
import org.opensearch.transport.TcpTransport;
import org.opensearch.transport.Transport;
import org.opensearch.transport.client.node.NodeClient;

/** Makes a lone node answer only HTTP requests that hold its password, and listen for no other node. */
public class PrivateNode extends Plugin implements ActionPlugin, NetworkPlugin {
    // With no WWW-Authenticate header: a browser that had signed in would do so for any page's requests.
    private static final String REFUSAL = "{\"status\":401,\"error\":{\"type\":\"security_exception\","
        + "\"reason\":\"this is a local node; `blogspider engine url` gives its address and password\"}}";

    private final byte[] expectedDigest;

    public PrivateNode(Settings settings, Path config) throws IOException {
        expectedDigest = Files.readAllBytes(config.resolve("authorization.sha256"));
    }

    @Override
    public UnaryOperator<RestHandler> getRestHandlerWrapper(ThreadContext context) {
        return handler -> new RestHandler.Wrapper(handler) {
            @Override
            public void handleRequest(RestRequest request, RestChannel channel, NodeClient client) throws Exception {
                byte[] given = String.valueOf(request.header("Authorization")).getBytes(UTF_8);
                if (MessageDigest.isEqual(expectedDigest, MessageDigest.getInstance("SHA-256").digest(given))) {
                    super.handleRequest(request, channel, client);
                } else {
                    channel.sendResponse(new BytesRestResponse(RestStatus.UNAUTHORIZED, "application/json", REFUSAL));
                }
            }
        };
    }

    /** The port between nodes has no sign-in, and no setting closes it. `transport.type: none` does. */
    @Override
    public Map<String, Supplier<Transport>> getTransports(Settings settings, ThreadPool threads, PageCacheRecycler pages,
            CircuitBreakerService breakers, NamedWriteableRegistry registry, NetworkService network, Tracer tracer) {
        return Map.of("none", () -> new TcpTransport(settings, Version.CURRENT, threads, pages, breakers, registry, network, tracer) {
            @Override
            protected void doStart() {
                profileSettings.forEach(this::bindServer);
            }

            @Override
            protected TcpServerChannel bind(String profile, InetSocketAddress address) {
                return new NoSocket(address);
            }

            @Override
            protected TcpChannel initiateChannel(DiscoveryNode node) throws IOException {
                throw new IOException("this node talks to no other");
            }

            @Override
            protected void stopInternal() {}
        });
    }

    /** A node needs an address to know itself by, though its messages to itself never go there. */
    private static class NoSocket implements TcpServerChannel {
        private final InetSocketAddress address;
        private final CompletableFuture<Void> closed = new CompletableFuture<>();

        NoSocket(InetSocketAddress address) {
            this.address = address;
        }

        @Override
        public InetSocketAddress getLocalAddress() {
            return address;
        }

        @Override
        public boolean isOpen() {
            return !closed.isDone();
        }

        @Override
        public void close() {
            closed.complete(null);
        }

        @Override
        public void addCloseListener(ActionListener<Void> listener) {
            closed.thenAccept(listener::onResponse);
        }
    }
}
