package spanprof.shop;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import one.profiler.Span;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.HandlerMapping;

@Component
class SpanFilter implements Filter {
  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    long start = Span.start();
    try {
      chain.doFilter(request, response);
    } finally {
      Span.end(
          start, "GET " + request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE));
    }
  }
}
