use serde_json::Value;

/// Returns `openapi.yaml` as JSON, with the types of the report's own schema added.
pub fn description() -> anyhow::Result<String> {
    let mut api: Value = serde_saphyr::from_str(include_str!("openapi.yaml"))?;
    let report =
        include_str!("../../../docs/report.schema.json").replace("#/$defs/", "#/components/schemas/");
    let mut report: serde_json::Map<String, Value> = serde_json::from_slice(report.as_bytes())?;
    let schemas = &mut api["components"]["schemas"];
    report.remove("$schema");
    if let Some(Value::Object(types)) = report.remove("$defs") {
        types.into_iter().for_each(|(name, schema)| schemas[name] = schema);
    }
    schemas["Report"] = report.into();
    api["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    Ok(api.to_string())
}
