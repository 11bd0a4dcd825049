import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import type { Engine } from 'chatlane/engine';
import { instrument } from 'chatlane/otel';

/** Serves an engine's metrics at http://127.0.0.1:9464/metrics. Call it before the engine starts. */
export async function serveMetrics(engine: Engine, port = 9464): Promise<MeterProvider> {
  const exporter = new PrometheusExporter({ host: '127.0.0.1', port, preventServerStart: true });
  const meterProvider = new MeterProvider({ readers: [exporter] });
  instrument(engine, { meterProvider });
  await exporter.startServer();
  return meterProvider;
}
