<author lang="en"><documents>
<document><![CDATA[hurling morning today zag rain again work today 2017]]></document>
<document><![CDATA[zig really today hurling morning a old work rain :(]]></document>
<document><![CDATA[#beta rain train craic today morning :(]]></document>
<document><![CDATA[new arvo long long again 🎈 the @demo]]></document>
<document><![CDATA[new zag train a again craic friend :)]]></document>
<document><![CDATA[rain today really craic morning friend morning rain zag really https://example.org/p]]></document>
<document><![CDATA[long home really good again yoke #alfa old 2017]]></document>
<document><![CDATA[my new brekkie long my new #beta train :(]]></document>
<document><![CDATA[🎈 hurling again the my a at old today :)]]></document>
<document><![CDATA[arvo zig good rain so old with home 2017]]></document>
</documents></author>
