<?xml version="1.0" encoding="UTF-8"?>
<Catch name="v2">
  <Group name="v2">
    <TestCase name="sums" filename="s.cpp" line="14">
      <BenchmarkResults name="short" samples="20" resamples="1000" iterations="26" clockResolution="131.887" estimatedDuration="2.66084e+06">
        <!--All values in nano seconds-->
        <mean value="8974.67" lowerBound="1163.62" upperBound="40211.1" ci="0.95"/>
        <standardDeviation value="34030.9" lowerBound="7.73368" upperBound="67595.6" ci="0.95"/>
        <outliers variance="0.949951" lowMild="1" lowSevere="0" highMild="0" highSevere="4"/>
      </BenchmarkResults>
      <Section name="a &lt;b> &amp; é" filename="s.cpp" line="16">
        <BenchmarkResults name="long" samples="20" resamples="1000" iterations="7" clockResolution="131.887" estimatedDuration="2.86188e+06">
          <!--All values in nano seconds-->
          <mean value="4554.47" lowerBound="4472.55" upperBound="4871.91" ci="0.95"/>
          <standardDeviation value="340.187" lowerBound="19.7765" upperBound="714.411" ci="0.95"/>
          <outliers variance="0.287397" lowMild="0" lowSevere="0" highMild="0" highSevere="3"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <BenchmarkResults name="short" samples="20" resamples="1000" iterations="115" clockResolution="131.887" estimatedDuration="2.645e+06">
        <!--All values in nano seconds-->
        <mean value="1153.98" lowerBound="1136.46" upperBound="1181.42" ci="0.95"/>
        <standardDeviation value="50.3907" lowerBound="33.4614" upperBound="69.2042" ci="0.95"/>
        <outliers variance="0.140781" lowMild="0" lowSevere="0" highMild="0" highSevere="4"/>
      </BenchmarkResults>
      <Section name="other" filename="s.cpp" line="17">
        <Section name="inner" filename="s.cpp" line="17">
          <BenchmarkResults name="long" samples="20" resamples="1000" iterations="57" clockResolution="131.887" estimatedDuration="2.64024e+06">
            <!--All values in nano seconds-->
            <mean value="2474.3" lowerBound="2397.86" upperBound="2598.86" ci="0.95"/>
            <standardDeviation value="223.615" lowerBound="167.537" upperBound="329.714" ci="0.95"/>
            <outliers variance="0.384696" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
          </BenchmarkResults>
          <OverallResults successes="0" failures="0" expectedFailures="0"/>
        </Section>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <OverallResult success="true">
        <StdOut>
printed &lt;x>
        </StdOut>
      </OverallResult>
    </TestCase>
    <TestCase name="generated" filename="s.cpp" line="19">
      <BenchmarkResults name="sum" samples="20" resamples="1000" iterations="96" clockResolution="131.887" estimatedDuration="2.65152e+06">
        <!--All values in nano seconds-->
        <mean value="1175.85" lowerBound="1151.71" upperBound="1221.52" ci="0.95"/>
        <standardDeviation value="68.6536" lowerBound="40.764" upperBound="90.4711" ci="0.95"/>
        <outliers variance="0.235677" lowMild="0" lowSevere="0" highMild="0" highSevere="4"/>
      </BenchmarkResults>
      <BenchmarkResults name="sum" samples="20" resamples="1000" iterations="1" clockResolution="131.887" estimatedDuration="2.71904e+06">
        <!--All values in nano seconds-->
        <mean value="8869.65" lowerBound="8803.5" upperBound="8895.9" ci="0.95"/>
        <standardDeviation value="94.3468" lowerBound="24.7802" upperBound="197.799" ci="0.95"/>
        <outliers variance="0.0475" lowMild="0" lowSevere="1" highMild="0" highSevere="2"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="throws" filename="s.cpp" line="20">
      <BenchmarkResults name="bad">
        <failed message="no disk"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="fails" filename="s.cpp" line="21">
      <BenchmarkResults name="before" samples="20" resamples="1000" iterations="114" clockResolution="131.887" estimatedDuration="2.64252e+06">
        <!--All values in nano seconds-->
        <mean value="1288.75" lowerBound="1234.7" upperBound="1362.21" ci="0.95"/>
        <standardDeviation value="142.363" lowerBound="103.827" upperBound="191.167" ci="0.95"/>
        <outliers variance="0.483994" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <Expression success="false" type="REQUIRE" filename="s.cpp" line="21">
        <Original>
          sum(3)==0
        </Original>
        <Expanded>
          3 == 0
        </Expanded>
      </Expression>
      <OverallResult success="false"/>
    </TestCase>
    <TestCase name="plain" filename="s.cpp" line="22">
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="empty" filename="s.cpp" line="23">
      <BenchmarkResults name="nothing" samples="20" resamples="1000" iterations="5770" clockResolution="131.887" estimatedDuration="2.5388e+06">
        <!--All values in nano seconds-->
        <mean value="7.66308" lowerBound="7.31656" upperBound="8.70263" ci="0.95"/>
        <standardDeviation value="1.1766" lowerBound="0.00500152" upperBound="2.25095" ci="0.95"/>
        <outliers variance="0.635999" lowMild="0" lowSevere="0" highMild="1" highSevere="2"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <OverallResults successes="1" failures="1" expectedFailures="0"/>
    <OverallResultsCases successes="5" failures="1" expectedFailures="0"/>
  </Group>
  <OverallResults successes="1" failures="1" expectedFailures="0"/>
  <OverallResultsCases successes="5" failures="1" expectedFailures="0"/>
</Catch>
