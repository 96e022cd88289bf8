openapi: 3.1.0
info:
  title: docket
  description: >-
    Submit a program or a zip of outputs, and read its verdict. `x-role` is the least role that a route needs:
    `none`, `student` or `admin`. Every error is `{"error": "..."}`: 401 for a missing or wrong token, 403 for the
    wrong role or name, 408 for an upload that is too slow, 429 with `Retry-After` past a rate or with a full queue,
    and 507 when the server's disk is full.
security: [{token: []}]
paths:
  /:
    get:
      summary: The web page
      x-role: none
      security: []
      responses: {"200": &page {description: A page, content: {text/html: {}}}}
  /page.js:
    get:
      summary: The page's script
      x-role: none
      security: []
      responses: {"200": {description: The script, content: {text/javascript: {}}}}
  /healthz:
    get:
      summary: Whether the server is up, and has met no damage in its database
      x-role: none
      security: []
      responses:
        "200": {description: It is, content: {text/plain: {}}}
        "503": {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      summary: This description
      x-role: none
      security: []
      responses: {"200": {description: The description, content: {application/json: {schema: {type: object}}}}}
  /metrics:
    get:
      summary: Figures for Prometheus
      x-role: admin
      responses:
        "200": {description: The figures, content: {application/openmetrics-text: {}}}
        default: &error {$ref: "#/components/responses/Error"}
  /api/me:
    get:
      summary: The token's holder, their mark, and the rules
      x-role: student
      responses:
        "200":
          description: What this token may know
          content:
            application/json:
              schema:
                type: object
                required: [role, name, counted, mark, deadline, upload_limit, submitted, limits, cases, hidden_cases]
                properties:
                  role: {enum: [student, admin]}
                  name: {type: [string, "null"]}
                  counted:
                    description: The submission that decides a student's mark
                    anyOf: [{$ref: "#/components/schemas/Brief"}, {type: "null"}]
                  mark: {enum: [best, latest]}
                  deadline: {type: [string, "null"], format: date-time}
                  upload_limit: {type: integer, description: In bytes}
                  submitted: {enum: [programs, outputs, null]}
                  limits: {$ref: "#/components/schemas/Limits"}
                  cases: {type: array, items: {type: string}}
                  hidden_cases: {type: integer}
        default: *error
  /api/submissions:
    post:
      summary: Submit a source file, or a zip of sources or of outputs
      x-role: student
      parameters:
        - name: Idempotency-Key
          in: header
          description: A repeat with the same name, key and file gets the first one's id. Another file gets 422.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                name: {type: string, maxLength: 200, description: "The student's. The administrator must give it, and a student may leave it out."}
                file: {type: string, format: binary, description: Its file name tells its language.}
      responses:
        "202":
          description: It is on the disk, and will be judged
          content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: integer}}}}}
        "413": *error
        "429": *error
        default: *error
    get:
      summary: Submissions, the newest first. A student gets only their own.
      x-role: student
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: before, in: query, description: Only ids below this, schema: {type: integer, format: int64}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [submissions, next]
                properties:
                  submissions: {type: array, items: {$ref: "#/components/schemas/Brief"}}
                  next: {type: [string, "null"], description: The path of the next page}
        default: *error
  /api/submissions/{id}:
    parameters: &id [{name: id, in: path, required: true, schema: {type: integer, format: int64}}]
    get:
      summary: One submission, with its progress or its result. Another student's is 404.
      x-role: student
      responses:
        "200": {description: The submission, content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}}
        default: *error
  /api/submissions/{id}/feedback:
    parameters: *id
    get:
      summary: The student's page of feedback; 409 until there is a result
      x-role: student
      responses: {"200": *page, default: *error}
  /api/submissions/{id}/file:
    parameters: *id
    get:
      summary: The file as it was sent
      x-role: student
      responses:
        "200": {description: The file, content: {application/octet-stream: {}}}
        default: *error
  /api/gradebook.csv:
    get:
      summary: Everyone's mark, as `docket grade --gradebook` writes it
      x-role: admin
      parameters: &marking
        - {name: mark, in: query, description: In place of --mark, schema: {enum: [best, latest]}}
        - {name: deadline, in: query, description: In place of --deadline, schema: {type: string, examples: ["2027-03-01T18:00Z"]}}
        - name: skip_unjudged
          in: query
          description: Pass over submissions that are waiting or are JE, which otherwise hold back a mark that they might change
          schema: {type: boolean, default: false}
      responses:
        "200": {description: The gradebook, content: {text/csv: {}}}
        default: *error
  /api/report.html:
    get:
      summary: The class's report, of the submissions that count, as a page to save
      x-role: admin
      parameters: *marking
      responses: {"200": *page, default: *error}
  /api/report.json:
    get:
      summary: The same, for `docket report`
      x-role: admin
      parameters: *marking
      responses:
        "200": {description: The report, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: *error
  /api/queue:
    get:
      summary: What is being judged, and what waits
      x-role: admin
      responses:
        "200":
          description: The queue
          content:
            application/json:
              schema:
                type: object
                required: [length, limit, submissions, stale, errors, cluster]
                properties:
                  length: {type: integer}
                  limit: {type: integer}
                  submissions:
                    description: The first 200, in their order
                    type: array
                    items:
                      allOf: [{$ref: "#/components/schemas/Brief"}]
                      required: [judged, worker]
                      properties: {judged: {type: integer}, worker: {type: [string, "null"]}}
                  stale: {type: integer, description: "Results of other cases or settings, with no rejudge queued"}
                  errors: {type: integer, description: "Results that are JE, with no rejudge queued"}
                  cluster:
                    type: [object, "null"]
                    properties: {connected: {type: boolean}, idle_jobs: {type: integer}, trouble: {type: [string, "null"]}}
        default: *error
  /api/rejudge:
    post:
      summary: Read the cases and the settings again, and judge again. Each old result stays until its new one is there.
      description: Without parameters, every submission. They may also be sent as a JSON object.
      x-role: admin
      parameters:
        - {name: id, in: query, schema: {type: integer, format: int64}}
        - {name: name, in: query, schema: {type: string}}
        - {name: only, in: query, schema: {enum: [stale, errors]}}
      responses:
        "202":
          description: They are queued, behind new submissions
          content: {application/json: {schema: {type: object, required: [queued], properties: {queued: {type: integer}}}}}
        default: *error
  /api/tokens:
    get:
      summary: The students
      x-role: admin
      responses:
        "200":
          description: In the order of the rosters
          content:
            application/json:
              schema:
                type: object
                required: [students]
                properties:
                  students:
                    type: array
                    items:
                      type: object
                      required: [name, has_token, submissions]
                      properties: {name: {type: string}, has_token: {type: boolean}, submissions: {type: integer}}
        default: *error
    post:
      summary: Issue a token to everyone on a roster who has none
      x-role: admin
      requestBody:
        required: true
        description: A CSV with a `name` column, or one name a line
        content: {text/csv: {schema: {type: string}}}
      responses:
        "200": &issued {description: "The new tokens, which are never shown again", content: {application/json: {schema: {$ref: "#/components/schemas/Issued"}}}}
        default: *error
  /api/tokens/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string, maxLength: 200}}]
    put:
      summary: Issue one student a token, in place of any that they have
      x-role: admin
      responses: {"200": *issued, default: *error}
    delete:
      summary: Revoke a student's token. Their submissions and their mark stay.
      x-role: admin
      responses: {"204": {description: It is revoked}, default: *error}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Error:
      description: Refused
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
  schemas:
    Brief:
      description: During a rejudge, the verdict and the score are the old ones.
      type: object
      required: [id, name, status, file, size, received, late, verdict, score, max_score, stale]
      properties:
        id: {type: integer}
        name: {type: string}
        status: {enum: [queued, running, done]}
        file: {type: string}
        size: {type: integer}
        received: {type: string, format: date-time}
        late: {type: boolean}
        verdict: {anyOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}
        score: {type: [number, "null"], description: There is none for a JE.}
        max_score: {type: [number, "null"]}
        stale: {type: boolean, description: It was judged on other cases or settings than today's.}
    Submission:
      allOf: [{$ref: "#/components/schemas/Brief"}]
      required: [ahead, progress, run, hidden, obstacle, notes]
      properties:
        ahead: {type: [integer, "null"], description: "While it is queued, how many wait before it"}
        progress:
          description: While it is running. A student's neither lists nor counts a hidden case.
          type: [object, "null"]
          required: [total, cases]
          properties:
            total: {type: integer}
            cases:
              type: array
              items: {type: object, required: [name, verdict], properties: {name: {type: string}, verdict: {$ref: "#/components/schemas/Verdict"}}}
        run:
          description: A student's lists no hidden case.
          anyOf: [{$ref: "#/components/schemas/Run"}, {type: "null"}]
        hidden: {type: object, additionalProperties: {type: integer}, description: "Of the cases that `run` leaves out, how many got each verdict"}
        obstacle: {type: [string, "null"], description: "Why nothing could be tried: the compiler's words, for one"}
        notes: {type: array, items: {type: string}, description: For the teacher alone}
    Issued:
      type: object
      required: [tokens, csv, notes]
      properties:
        tokens: {type: array, items: {type: object, required: [name, token], properties: {name: {type: string}, token: {type: string}}}}
        csv: {type: string, description: "The same, for a spreadsheet"}
        notes: {type: array, items: {type: string}}
