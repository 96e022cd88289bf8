openapi: 3.1.0
info:
  title: docket
  description: >-
    Submit a program or a zip of outputs, and read its verdict. `x-role` is the least role that a route needs:
    `none`, `student`, `assistant` or `admin`. A route that names no assignment is about a server's only one, which is
    called `main`, or about the whole of a course; one that cannot be gives 404 there. Every error is `{"error": "..."}`: 401 for a missing or wrong token, 403 for the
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
      summary: The token's holder, and on a server for one problem, their mark and the rules
      x-role: student
      responses:
        "200":
          description: What this token may know
          content:
            application/json:
              schema:
                type: object
                required: [role, name, course, upload_limit]
                properties:
                  role: {enum: [student, assistant, admin]}
                  course: {type: boolean, description: "If so, the fields that are not required are left out."}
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
  /api/assignments:
    get:
      summary: The assignments. A student gets those that have opened, with their own deadlines and marks.
      x-role: student
      responses:
        "200":
          description: In the order of their names
          content:
            application/json:
              schema:
                type: object
                required: [assignments, total, notices]
                properties:
                  assignments: {type: array, items: {$ref: "#/components/schemas/Assignment"}}
                  total: {type: [number, "null"], description: "A student's weighted mean, in percent, of the marks that they have so far"}
                  notices: {type: array, items: {$ref: "#/components/schemas/Notice"}}
        default: *error
  /api/assignments/{assignment}:
    parameters: &assignment [&assignment-name {name: assignment, in: path, required: true, schema: {type: string}}]
    get:
      summary: One assignment, with its statement. To a student, one that has not opened is 404.
      x-role: student
      responses:
        "200": &task
          description: The assignment
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Assignment"}]
                required: [statement, statement_html, submitted, wanted, limits, cases, hidden_cases]
                properties:
                  statement: {type: [string, "null"], description: The text of its README.md}
                  statement_html: {type: [string, "null"], description: "The same as HTML, with no markup of the author's"}
                  submitted: {enum: [programs, outputs, null]}
                  wanted: {type: [string, "null"], description: "What to send, in words"}
                  limits: {anyOf: [{$ref: "#/components/schemas/Limits"}, {type: "null"}]}
                  cases: {type: array, items: {type: string}}
                  hidden_cases: {type: integer}
        default: *error
  /api/assignments/{assignment}/rules:
    parameters: *assignment
    put:
      summary: Change rules. Each holds until it is changed again, here or in the settings.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                due: {type: [string, "null"]}
                late_penalty: {type: [number, "null"]}
                mark: {enum: [best, latest]}
                hold_back: {type: boolean}
                skip_unjudged: {type: boolean}
      responses: {"200": *task, default: *error}
  /api/assignments/{assignment}/adjustments/{name}:
    parameters: [*assignment-name, &name {name: name, in: path, required: true, schema: {type: string, maxLength: 200}}]
    put:
      summary: Give an extension, or change a mark. A part that is left out stays, and one that is null is removed.
      x-role: assistant
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                due: {type: [string, "null"]}
                points: {type: [number, "null"], description: These replace any points that were given before.}
                comment: {type: [string, "null"], maxLength: 5000}
                groups: {type: object, additionalProperties: {type: [number, "null"]}, description: Points for the groups that are marked by hand}
      responses:
        "200": {description: The student's mark, content: {application/json: {schema: {$ref: "#/components/schemas/StudentMark"}}}}
        default: *error
  /api/assignments/{assignment}/marks:
    parameters: *assignment
    get:
      summary: Each student's mark, and every change that was made by hand
      x-role: assistant
      responses:
        "200":
          description: The marks
          content:
            application/json:
              schema:
                type: object
                required: [students, changes]
                properties:
                  students: {type: array, items: {$ref: "#/components/schemas/StudentMark"}}
                  changes: {$ref: "#/components/schemas/Changes"}
        default: *error
  /api/marks:
    get:
      summary: Each student's marks for all the assignments, and their total
      x-role: assistant
      responses:
        "200":
          description: A mark is null for an assignment that has not opened
          content:
            application/json:
              schema:
                type: object
                required: [assignments, students]
                properties:
                  assignments: {type: array, items: {type: string}}
                  students:
                    type: array
                    items:
                      type: object
                      required: [name, marks, total]
                      properties:
                        name: {type: string}
                        marks: {type: array, items: {anyOf: [{$ref: "#/components/schemas/Mark"}, {type: "null"}]}}
                        total: {type: [number, "null"]}
        default: *error
  /api/assignments/{assignment}/fill:
    parameters: *assignment
    post:
      summary: Fill in Moodle's grading worksheet or Canvas's gradebook
      x-role: assistant
      parameters: [{name: column, in: query, description: Which of Canvas's assignments, schema: {type: string}}]
      requestBody: &sheet {required: true, content: {text/csv: {schema: {type: string}}}}
      responses:
        "200":
          description: The sheet, and what was not filled in
          content:
            application/json:
              schema: {type: object, required: [csv, notes], properties: {csv: {type: string}, notes: {type: array, items: {type: string}}}}
        default: *error
  /api/assignments/{assignment}/feedback.zip:
    parameters: *assignment
    get:
      summary: Everyone's page of feedback, with nothing held back
      x-role: assistant
      responses: &zip {"200": {description: A zip, content: {application/zip: {}}}, default: *error}
    post:
      summary: The same, named as Moodle imports it. The body is Moodle's grading worksheet.
      x-role: assistant
      requestBody: *sheet
      responses: *zip
  /api/assignments/{assignment}/sources.zip:
    parameters: *assignment
    get:
      summary: A folder for each student, with their own sources from the submission that counts
      x-role: assistant
      responses: *zip
  /api/submissions:
    post: &submit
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
    get: &submissions
      summary: Submissions, the newest first. A student gets only their own.
      x-role: student
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: search, in: query, description: Any part of a name or an id, schema: {type: string}}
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
  /api/assignments/{assignment}/submissions: {parameters: *assignment, post: *submit, get: *submissions}
  /api/submissions/{id}:
    parameters: &id [{name: id, in: path, required: true, schema: {type: integer, format: int64}}]
    get:
      summary: One submission, with its progress or its result. Another student's is 404.
      x-role: student
      responses:
        "200": {description: The submission, content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}}
        default: *error
    delete:
      summary: Delete a submission and its result, for good
      x-role: admin
      responses: &done {"204": {description: It is done}, default: *error}
  /api/submissions/{id}/full-feedback:
    parameters: *id
    get:
      summary: The page of feedback, with the hidden cases
      x-role: assistant
      responses: {"200": *page, default: *error}
  /api/submissions/{id}/results.json:
    parameters: *id
    get:
      summary: The result as Gradescope reads it
      x-role: assistant
      responses: {"200": {description: The result, content: {application/json: {schema: {type: object, required: [tests]}}}}, default: *error}
  /api/submissions/{id}/source:
    parameters: *id
    get:
      summary: The text of the first 200 files that were sent, up to 1MiB in all
      x-role: assistant
      responses:
        "200":
          description: A file that is not text, or is past the limit, has null
          content:
            application/json:
              schema:
                type: object
                required: [files, more]
                properties:
                  files: {type: array, items: {type: object, required: [name, text], properties: {name: {type: string}, text: {type: [string, "null"]}}}}
                  more: {type: integer}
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
    get: &gradebook
      summary: Everyone's mark, as `docket grade --gradebook` writes it. A course's has a column for each assignment, and `total`.
      x-role: assistant
      parameters: &marking
        - {name: mark, in: query, description: In place of the stored rule, schema: {enum: [best, latest]}}
        - {name: deadline, in: query, description: In place of the stored deadline, schema: {type: string, examples: ["2027-03-01T18:00Z"]}}
        - name: skip_unjudged
          in: query
          description: Pass over submissions that are waiting or are JE, which otherwise hold back a mark that they might change
          schema: {type: boolean}
      responses:
        "200": {description: The gradebook, content: {text/csv: {}}}
        default: *error
  /api/report.html:
    get: &report-page
      summary: The class's report, of the submissions that count, as a page to save
      x-role: assistant
      parameters: *marking
      responses: {"200": *page, default: *error}
  /api/report.json:
    get: &report
      summary: The same, for `docket report`
      x-role: assistant
      parameters: *marking
      responses:
        "200": {description: The report, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: *error
  /api/assignments/{assignment}/gradebook.csv: {parameters: *assignment, get: *gradebook}
  /api/assignments/{assignment}/report.html: {parameters: *assignment, get: *report-page}
  /api/assignments/{assignment}/report.json: {parameters: *assignment, get: *report}
  /api/queue:
    get:
      summary: What is being judged, and what waits
      x-role: assistant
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
    post: &rejudge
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
          content:
            application/json:
              schema:
                type: object
                required: [queued, broken]
                properties:
                  queued: {type: integer}
                  broken: {type: array, items: {type: string}, description: "A course's assignments that were left out, since they cannot be used"}
        default: *error
  /api/assignments/{assignment}/rejudge: {parameters: *assignment, post: *rejudge}
  /api/people:
    get:
      summary: The students and the assistants, and every change to them
      x-role: admin
      responses:
        "200":
          description: In the order of the rosters
          content:
            application/json:
              schema:
                type: object
                required: [people, changes]
                properties:
                  changes: {$ref: "#/components/schemas/Changes"}
                  people:
                    type: array
                    items:
                      type: object
                      required: [id, name, other_names, identifiers, is_assistant, is_listed, token_id, submissions]
                      properties:
                        id: {type: integer}
                        name: {type: string}
                        other_names: {type: array, items: {type: string}}
                        identifiers: &identifiers
                          type: array
                          items: {type: object, required: [kind, value], properties: {kind: {type: string}, value: {type: string}}}
                        is_assistant: {type: boolean}
                        is_listed: {type: boolean, description: They have been given a token at some time.}
                        token_id: {type: [string, "null"], description: It tells one token from the next.}
                        submissions: {type: integer}
        default: *error
  /api/people/{id}:
    parameters: *id
    put:
      summary: Change a person's name or ids
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {name: {type: string}, identifiers: *identifiers}}}}
      responses: *done
    delete:
      summary: Remove a person, with all their submissions and marks, for good
      x-role: admin
      responses: *done
  /api/people/{id}/merge:
    parameters: *id
    post:
      summary: Give this person's work to another, who keeps their own name and token
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [into], properties: {into: {type: integer}}}}}
      responses: *done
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
      summary: Issue a token to everyone on a roster who has never had one
      x-role: admin
      parameters: [{name: assistants, in: query, description: The roster is of assistants, schema: {type: boolean, default: false}}]
      requestBody:
        required: true
        description: A CSV with a `name` column, or one name a line
        content: {text/csv: {schema: {type: string}}}
      responses:
        "200": &issued {description: "The new tokens, which are never shown again", content: {application/json: {schema: {$ref: "#/components/schemas/Issued"}}}}
        default: *error
  /api/tokens/{name}:
    parameters: [*name]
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
    Assignment:
      type: object
      required: [name, title, opens, open, due, late_penalty, mark, weight, hold_back, skip_unjudged, manual, paused, own, notices]
      properties:
        name: {type: string}
        title: {type: string}
        opens: {type: [string, "null"], format: date-time}
        open: {type: boolean}
        due: {type: [string, "null"], format: date-time, description: "A student's includes their extension."}
        late_penalty: {type: [number, "null"]}
        mark: {enum: [best, latest]}
        weight: {type: number}
        hold_back: {type: boolean}
        skip_unjudged: {type: boolean}
        manual: {type: array, items: {type: object, required: [name, points]}}
        paused: {type: boolean, description: "Its files cannot be used, so submissions are kept and wait."}
        own:
          description: A student's own state. While their mark is held back, it has no score and no submission is said to count.
          type: [object, "null"]
          required: [submissions, counted, mark, held_back]
          properties:
            submissions: {type: integer}
            counted: {anyOf: [{$ref: "#/components/schemas/Brief"}, {type: "null"}]}
            mark: {$ref: "#/components/schemas/Mark"}
            held_back: {type: boolean}
        notices: {type: array, items: {$ref: "#/components/schemas/Notice"}}
    Notice:
      description: Something that the staff should fix
      type: object
      required: [text, rejudge]
      properties: {text: {type: string}, rejudge: {enum: [stale, errors, null]}}
    StudentMark:
      type: object
      required: [name, submissions, counted, mark, due, points, comment, groups]
      properties:
        name: {type: string}
        submissions: {type: integer}
        counted: {anyOf: [{$ref: "#/components/schemas/Brief"}, {type: "null"}]}
        mark: {$ref: "#/components/schemas/Mark"}
        due: {type: [string, "null"], format: date-time, description: The extension}
        points: {type: [number, "null"]}
        comment: {type: [string, "null"]}
        groups: {type: object, additionalProperties: {type: number}}
    Changes:
      description: The newest comes first.
      type: array
      items:
        type: object
        required: [at, by, name, text]
        properties: {at: {type: string, format: date-time}, by: {type: string}, name: {type: [string, "null"]}, text: {type: string}}
    Brief:
      description: During a rejudge, the verdict and the score are the old ones.
      type: object
      required: [id, assignment, name, status, file, size, received, late, penalty, verdict, score, max_score, stale, unusable, held_back]
      properties:
        id: {type: integer}
        name: {type: string}
        status: {enum: [queued, running, done]}
        file: {type: string}
        size: {type: integer}
        received: {type: string, format: date-time}
        assignment: {type: string}
        late: {type: boolean}
        penalty: {type: number, description: "The percentage of the score that lateness takes away"}
        unusable: {type: boolean, description: "It held nothing that could be judged, and replaces no other."}
        held_back: {type: boolean, description: "The verdict is of the cases that are not hidden, and there is no score."}
        verdict: {anyOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}
        score: {type: [number, "null"], description: There is none for a JE.}
        max_score: {type: [number, "null"]}
        stale: {type: boolean, description: It was judged on other cases or settings than today's.}
    Submission:
      allOf: [{$ref: "#/components/schemas/Brief"}]
      required: [ahead, paused, progress, run, hidden, obstacle, notes]
      properties:
        ahead: {type: [integer, "null"], description: "While it is queued, how many wait before it"}
        paused: {type: boolean, description: Judging waits until the assignment has been fixed.}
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
        tokens: {type: array, items: {type: object, required: [name, token, token_id, row], additionalProperties: {type: string}}}
        csv: {type: string, description: "The same, for a spreadsheet"}
        notes: {type: array, items: {type: string}}
